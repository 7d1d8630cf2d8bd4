"""A run as a build: keys, items, reuse, and the order of steps."""
