"""What is written to disk and read back."""

EXTENSION = ".bpstudio"  # of a project
