"""A design as a team file or as tables."""
