"""Finding, keeping and sharing what a person has made."""
