"""Background work: advancing a drafting job, a run, a judging or an evaluation."""
