"""The model file's format."""
