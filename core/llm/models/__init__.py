"""Connections, and what is known of their models."""
