"""Widgets that show and steer a run."""
