"""Using a saved team, and watching a batch."""
