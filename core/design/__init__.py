"""A design as a value: agents, steps, rules, diff, merge and the team file. Nothing here does I/O."""
