"""What Train, Step and Reset do on each tab."""
