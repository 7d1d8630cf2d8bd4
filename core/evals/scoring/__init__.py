"""Scoring results, by code or by a model."""
