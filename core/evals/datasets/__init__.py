"""Where an evaluation's tasks come from: public data, or the user's own cases."""
