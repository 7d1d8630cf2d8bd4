"""How long the lists in a model's decisions may be. Where replies must be short, so must teams, plans and reviews."""

from dataclasses import dataclass

from .messages import Json
from .profile import Budgets

TOKENS_PER_STEP = 300
"""Of a reply. A step's row takes far fewer, but the last step's one reply has to hold something of every part."""
FEWEST_STEPS = 3
"""Two that run side by side, and one that joins them."""


@dataclass(frozen=True)
class Sizes:
    steps: int
    agents: int
    findings: int
    agents_per_step: int = 1
    """In a first plan. A small model gives the last step to the whole team, and each agent copies the one before."""
    opening_characters: int = 120
    """Of each attachment. Shown half a table, a small model writes its misreading of the figures into the plan."""

    def limits(self) -> dict[str, Json | None]:
        """Held to its schema and nothing else, a small model fills a list until its reply is cut off."""
        most = {
            **dict.fromkeys(("steps", "steps.needs", "remove_steps", "about"), self.steps),
            **dict.fromkeys(("agents", "steps.agents", "remove_agents"), self.agents),
            "findings": self.findings,
        }
        return {path: {"maxItems": number} for path, number in most.items()}


def sizes_for(budgets: Budgets) -> Sizes | None:
    if budgets.most_words is None:
        return None
    steps = max(FEWEST_STEPS, budgets.output_tokens // TOKENS_PER_STEP)
    return Sizes(steps=steps, agents=steps - 1, findings=steps // 2)
