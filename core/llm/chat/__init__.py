"""The adapter for Chat Completions. Its wire format is known nowhere else."""
