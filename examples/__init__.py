"""Example teams, as team files."""
