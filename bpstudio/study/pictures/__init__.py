"""The numbers behind each plot."""
