"""What comes of a search for a better team. Evaluations make these values, and the store keeps them."""

import json
from collections.abc import Mapping
from typing import Literal

from ...design import edits
from ...design.model import Agent, Design, Step
from ...design.parameters import AGENT_TEXTS
from ...values import Value, fingerprint

Texts = Mapping[str, str]

ALWAYS_OFFERED = ("instruction", "checks", "constraints")
"""Other fields are offered only where they say something, which may be what is wrong."""


class Example(Value):
    """How a team did on one case."""

    task: str
    attachments: dict[str, str]
    outputs: dict[str, str]
    """By the step's id. The last is the result."""
    score: float
    feedback: str
    wanted: str
    """What a right result has."""


class Suggestion(Value):
    """A model's new wording for one of a team's texts."""

    kind: Literal["suggestion"] = "suggestion"
    problem: str
    name: str
    text: str


class Candidate(Value):
    changed: dict[str, str] = {}  # noqa: RUF012
    """The texts in which it differs from the team as it was."""
    problem: str = ""
    """What its latest change answers."""

    @property
    def name(self) -> str:
        return fingerprint(sorted(self.changed.items()))


class EndedSearch(Value):
    kind: Literal["search"] = "search"
    lineage: tuple[Candidate, ...]
    """From the team as it was to the best one, each made from the one before."""
    ended_by: Literal["tries", "perfect", "cap"]


# MERGED: The texts of a team that an improvement may change, each under a name that a model can choose it by.
def places(team: Design) -> dict[str, tuple[str, str]]:
    """The id of each one's row, and its field. The last step comes first, since it gives the result."""
    rows: list[tuple[str, Agent | Step, tuple[str, ...]]] = [
        *((f"step {step.id}", step, ("instruction", "expected_output", "checks")) for step in reversed(team.steps)),
        *((f"agent {agent.name}", agent, AGENT_TEXTS) for agent in team.agents),
    ]
    return {
        f"{field} of the {name}": (row.id, field)
        for name, row, fields in rows
        for field in fields
        if field in ALWAYS_OFFERED or getattr(row, field)
    }


def text_at(team: Design, target: str, field: str) -> str:
    value = getattr((team.steps_by_id() | team.agents_by_id())[target], field)
    return value if isinstance(value, str) else json.dumps(value.chosen(), ensure_ascii=False)


def texts_of(team: Design) -> dict[str, str]:
    return {name: text_at(team, *place) for name, place in places(team).items()}


def with_texts(team: Design, changed: Texts) -> Design:
    where = places(team)
    for name, text in changed.items():
        target, field = where[name]
        team = edits.change(team, target, {field: text})
    return team
