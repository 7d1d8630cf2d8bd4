"""What is said about a run: its state, notices, warnings and timeline."""
