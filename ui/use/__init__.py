"""Widgets that run a saved team and show a batch."""
