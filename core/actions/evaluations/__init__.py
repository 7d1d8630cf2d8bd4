"""Ordering evaluations and improvements, and reading their results."""
