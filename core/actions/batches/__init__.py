"""Ordering batches, and reading their results."""
