"""The Planner, its two observers and their loop."""
