"""What a view is, and the views that several tabs share."""
