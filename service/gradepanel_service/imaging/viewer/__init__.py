"""A slide as tiles, for deep zoom."""
