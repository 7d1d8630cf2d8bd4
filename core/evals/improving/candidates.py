"""The stored values of a search for a better team, and the team's texts that the search may change."""

import json
from collections.abc import Mapping
from typing import Literal

from ...design import edits
from ...design.model import Agent, Design, Step
from ...design.parameters import AGENT_TEXTS
from ...values import Value, fingerprint

Texts = Mapping[str, str]

ALWAYS_OFFERED = ("instruction", "checks", "constraints")
"""Other fields are offered for rewriting only if they are not empty."""


class Example(Value):
    """How a team did on one case."""

    task: str
    attachments: dict[str, str]
    outputs: dict[str, str]
    """By the step's id. The last is the result."""
    score: float
    feedback: str
    wanted: str
    """What a correct result contains."""


class Suggestion(Value):
    """A model's new wording for one of a team's texts."""

    kind: Literal["suggestion"] = "suggestion"
    problem: str
    name: str
    text: str


class Candidate(Value):
    changed: dict[str, str] = {}  # noqa: RUF012
    """The texts that differ from the original team's, by name."""
    problem: str = ""
    """The problem that its latest change addresses."""

    @property
    def name(self) -> str:
        return fingerprint(sorted(self.changed.items()))


class EndedSearch(Value):
    kind: Literal["search"] = "search"
    lineage: tuple[Candidate, ...]
    """The candidates from the original team to the best, each derived from the one before."""
    ended_by: Literal["tries", "perfect", "cap"]


def editable_texts(team: Design) -> dict[str, tuple[str, str]]:
    """Maps each editable text's name to its row id and field. The last step, which gives the result, comes first."""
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
    return {name: text_at(team, *place) for name, place in editable_texts(team).items()}


def with_texts(team: Design, changed: Texts) -> Design:
    locations = editable_texts(team)
    for name, text in changed.items():
        target, field = locations[name]
        team = edits.change(team, target, {field: text})
    return team
