"""Planning and running evaluations and improvements, and reading their results."""
