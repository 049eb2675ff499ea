"""A network on a dataset: making, editing and training it."""
