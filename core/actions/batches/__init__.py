"""Planning and running batches, and reading their results."""
