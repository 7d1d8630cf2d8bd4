"""The tools that reach the web."""
