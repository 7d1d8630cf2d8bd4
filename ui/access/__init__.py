"""Signing in, and sharing."""
