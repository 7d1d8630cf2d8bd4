"""Widgets that show and edit a design."""
