"""C, for a desktop or a microcontroller, in three precisions."""
