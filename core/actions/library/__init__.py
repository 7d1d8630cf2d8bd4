"""Finding, saving and sharing a user's designs, teams and runs."""
