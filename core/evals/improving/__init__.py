"""Improving a team on the person's own cases."""
