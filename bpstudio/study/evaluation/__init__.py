"""How good a network is, and how far to trust it."""
