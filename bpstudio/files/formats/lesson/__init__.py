"""The lesson format."""
