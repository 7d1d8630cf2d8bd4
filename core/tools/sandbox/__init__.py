"""Running an agent's code in a sandbox."""
