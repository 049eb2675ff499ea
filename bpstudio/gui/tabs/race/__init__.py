"""The views of the Race tab."""
