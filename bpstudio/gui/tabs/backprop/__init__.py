"""The views of the Backprop tab."""
