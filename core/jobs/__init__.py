"""Background work: advancing a drafting job or a run."""
