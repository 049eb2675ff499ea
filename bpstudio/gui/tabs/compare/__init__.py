"""The views of the Generative tab."""
