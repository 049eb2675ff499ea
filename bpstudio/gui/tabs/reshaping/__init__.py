"""The views of the Prune & Grow tab."""
