"""Measuring results: the experiments, their data, the baselines, the judge and the scores."""
