"""Running a plan: the scheduler, refinement, the Action Observer and the three memories."""
