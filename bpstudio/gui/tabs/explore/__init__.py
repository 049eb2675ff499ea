"""The Explore tab: asking a model questions."""
