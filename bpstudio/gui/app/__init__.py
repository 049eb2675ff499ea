"""The main window, and what assembles it."""
