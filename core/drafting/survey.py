"""A review by a small model. Asked for faults, it finds none or invents them, so it names a state for each row."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from ..design.model import Design
from ..design.revision import ReplyModel, rows_named
from ..llm.messages import Json
from ..text.quotes import find_quote
from ..text.relevance import terms
from .findings import Finding, ObserverName

NO_STEP = "none"
MAX_PARTS = 3
FAULTS = {
    "unfit": (
        "unfit",
        "Its field, {seen}, does not bear on the task.",
        "Remove it, and give its work to an expert who fits.",
    ),
    "redundant": (
        "redundant",
        "Another agent knows its field too: {seen}.",
        "Remove it, and give its work to the other.",
    ),
    "physical": ("inconsistent", "No agent can do this: {seen}.", "Have the step write down how a person can do it."),
}
"""For each state that is a fault: the finding's kind, problem and suggestion."""


class AgentState(ReplyModel):
    agent: str
    knows: str = Field("", description="a few words")
    state: Literal["useful", "unfit", "redundant"]


class StepState(ReplyModel):
    step: str
    verb: str = Field("", description="its main verb")
    state: Literal["writing", "physical"]


class Part(ReplyModel):
    quote: str = Field(description="words of the task")
    step: str


class Survey(ReplyModel):
    agents: list[AgentState] = Field([])
    steps: list[StepState] = Field([])
    parts: list[Part] = Field([])


def narrowed(design: Design, subject: Literal["team", "plan"]) -> dict[str, Json | None]:
    names, ids = [agent.name for agent in design.agents], list(design.steps_by_id())
    return {
        "survey": {"type": "object"},
        "survey.agents": {"minItems": len(names), "maxItems": len(names)} if subject == "team" else None,
        "survey.agents.agent": {"enum": names},
        "survey.steps": {"minItems": len(ids), "maxItems": len(ids)} if subject == "plan" else None,
        "survey.steps.step": {"enum": ids},
        "survey.parts": {"maxItems": MAX_PARTS} if subject == "plan" and ids[1:] else None,
        "survey.parts.step": {"enum": [*ids, NO_STEP]},
    }


def findings(survey: Survey, design: Design, observer: ObserverName) -> Iterator[Finding]:
    rows = [
        *((rows_named(design, [one.agent], ()), one.knows, one.state) for one in survey.agents),
        *((rows_named(design, (), [one.step]), one.verb, one.state) for one in survey.steps),
    ]
    for targets, seen, state in rows:
        if targets and state in FAULTS and (state != "redundant" or _has_twin(min(targets), design)):
            kind, problem, suggestion = FAULTS[state]
            problem = problem.format(seen=seen.rstrip("."))
            yield Finding(observer=observer, kind=kind, target=min(targets), problem=problem, suggestion=suggestion)
    for part in survey.parts:
        if not rows_named(design, (), [part.step]) and find_quote(part.quote, design.task):
            problem, suggestion = f'No step covers "{part.quote}".', "Add it to a step's instruction."
            yield Finding(observer=observer, kind="gap", problem=problem, suggestion=suggestion)


def _has_twin(id_: str, design: Design) -> bool:
    """Whether another agent's profile shares at least half of this one's words."""
    stems = {agent.id: terms(agent.profile or agent.name) for agent in design.agents}
    own = stems.pop(id_)
    return any(2 * len(own & other) >= len(own) for other in stems.values())
