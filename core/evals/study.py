"""An evaluation's plan, and the methods that it can compare: baselines, AutoAgents and its ablations."""

from ..batches.parent_plan import ParentPlan

AUTOAGENTS = "autoagents"
SINGLE_CALL = "standard"
"""The paper's name. Users see another, because 'standard' is also an effort."""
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
"""Display titles, by the method name that is stored and exported."""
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
    """What distinguishes it from other studies of the experiment: its data, methods and settings."""
