"""Reports on a run: its state, notices, warnings and timeline."""
