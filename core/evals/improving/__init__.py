"""Improving a team on the user's own cases."""
