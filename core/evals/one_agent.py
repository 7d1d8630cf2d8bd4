"""The baseline of one agent: the team's tools, attachments and budgets, with no Planner, observer or check."""

from collections.abc import Iterable

from ..design.model import Agent, Design, Step
from ..design.parameters import filled
from ..design.settings import Settings
from .methods import ONE_AGENT, TITLES

MOST_TOOL_TURNS = 100


def one_agent_design(design: Design, tools: Iterable[str], like: Agent) -> Design:
    """`like` has the choice of model. The agent gets as many tool turns as a team's step has in all its rounds."""
    turns = min(MOST_TOOL_TURNS, design.settings.tool_turns * design.settings.step_rounds)
    kept = design.settings.model_dump(include={"parallel", "memory_tokens", "output_tokens"})
    agent = like.but(id="agent", name=TITLES[ONE_AGENT], goal="Do the task well.", tools=list(dict.fromkeys(tools)))
    step = Step(id="answer", title=TITLES[ONE_AGENT], instruction="Do the task.", agents=(agent.id,))
    settings = Settings(effort="quick", tool_turns=turns, **kept)
    return filled(design).but(agents=[agent], steps=[step], settings=settings)
