"""What comes of a search for a better team. Evaluations make these values, and the store keeps them."""

from typing import Literal

from .values import Value, fingerprint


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
