"""What a person can do, grouped by what they do it to. `Studio` hands these out."""
