"""Usage estimates and the allocation of spending caps."""
