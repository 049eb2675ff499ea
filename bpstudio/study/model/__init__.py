"""A trained network with its encoding: raw rows in, raw answers out."""
