"""Verifying a step's work: checks by code, unsupported claims and figures, and the Action Observer's verdict."""
