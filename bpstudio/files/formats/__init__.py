"""What saved files look like, kept apart from the working classes so that those can change."""
