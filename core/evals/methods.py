"""The methods that experiments compare: the baselines, AutoAgents, and AutoAgents with one part switched off."""

AUTOAGENTS = "autoagents"

TITLES = {
    "standard": "Standard",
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
ABLATIONS: dict[str, dict[str, object]] = {
    "no-observers": {"review_rounds": 0},
    "no-self-refinement": {"self_critique": False, "step_rounds": 1},
    "no-dynamic-memory": {"dynamic_memory": "direct"},
    "no-collaboration": {"collaborate": False},
}
