"""The sections of the Results tab. Each has a function `section(document)` that makes it."""
