"""Scheduling a run like an incremental build: cache keys, for-each items, reuse and step order."""
