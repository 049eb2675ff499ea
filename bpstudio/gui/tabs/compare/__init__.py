"""The views of the Compare tab."""
