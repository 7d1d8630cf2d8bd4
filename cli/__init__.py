"""The `autoagents` command."""
