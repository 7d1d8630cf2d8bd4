"""An evaluation as it was ordered."""

from ..batches.parent_plan import ParentPlan

AUTOAGENTS = "autoagents"
SINGLE_CALL = "standard"
"""The paper's name. People are shown another, since this one is also the name of an effort."""
ONE_AGENT = "agent"

TITLES = {
    SINGLE_CALL: "Single call",
    ONE_AGENT: "One agent",
    "cot": "CoT",
    "spp-profile": "SPP-Profile",
    "spp": "SPP",
    "agentverse": "AgentVerse-style",
    AUTOAGENTS: "AutoAgents",
    "no-observers": "Without observers",
    "no-self-refinement": "Without self-refinement",
    "no-dynamic-memory": "Without dynamic memory",
    "no-collaboration": "Without collaborative refinement",
}
"""By the names that are stored, and that JSON and CSV give."""
ABLATIONS: dict[str, dict[str, object]] = {
    "no-observers": {"review_rounds": 0},
    "no-self-refinement": {"self_critique": False, "step_rounds": 1},
    "no-dynamic-memory": {"dynamic_memory": "direct"},
    "no-collaboration": {"collaborate": False},
}


class Study(ParentPlan):
    """Its first arm is the one that the others are measured against."""

    experiment: str
    """Its name in `EXPERIMENTS`."""
    about: str = ""
    """What tells it from another of its experiment: its data, its methods and their settings."""


# MERGED: The methods that experiments compare: the baselines, AutoAgents, and AutoAgents with one part switched off.
