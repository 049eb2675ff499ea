"""The open document, and the threads that work on it."""
