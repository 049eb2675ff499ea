"""All that a person has open, and what the toolbar does with it."""
