"""Estimates of what work will use, and the sharing of caps."""
