"""The ways in for data: files, pasted tables and painted points."""
