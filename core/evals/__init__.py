"""Measuring results: the single-call baseline and the judge."""
