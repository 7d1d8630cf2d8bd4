"""Running a team over a table, and the plan of a parent job, which evaluations and improvements use too."""
