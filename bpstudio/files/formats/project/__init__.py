"""The project file's format."""
