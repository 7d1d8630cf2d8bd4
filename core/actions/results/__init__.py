"""Exporting, comparing and asking about results."""
