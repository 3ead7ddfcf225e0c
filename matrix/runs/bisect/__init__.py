"""Finding the releases at which an outcome changes."""
