"""Changing connections, models, tools and accounts."""
