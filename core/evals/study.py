"""An evaluation as it was ordered."""

from ..batches.parent_plan import ParentPlan


class Study(ParentPlan):
    """Its first arm is the one that the others are measured against."""

    experiment: str
    """Its name in `EXPERIMENTS`."""
    about: str = ""
    """What tells it from another of its experiment: its data, its methods and their settings."""
