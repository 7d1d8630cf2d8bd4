"""One evaluation as it was ordered: its tasks, and the methods that do them."""

from dataclasses import dataclass

from ..design.model import Design
from ..scoring import Winner
from ..values import Value


class Case(Value):
    number: int = 0
    """Its place in the data, from 0."""
    title: str
    task: str
    expected: tuple[tuple[str, ...], ...] = ()
    """What the result must mention, each with its accepted spellings."""
    rubric: str = ""
    answers: tuple[str, ...] = ()
    """To check the judge: two answers, of which people `preferred` one."""
    preferred: Winner = "tie"


class Arm(Value):
    """One of the methods that are compared."""

    name: str
    title: str
    design: Design
    """All but the task. Without steps, a team is drafted for each task."""
    baseline: str = ""


class Study(Value):
    experiment: str
    """Its name in `EXPERIMENTS`."""
    title: str
    cases: tuple[Case, ...]
    arms: tuple[Arm, ...]
    """The first is the one that the others are measured against."""
    parallel: int
    """How many runs go at once."""
    about: str = ""
    """What tells it from another of its experiment: its data, its methods and their settings."""


@dataclass(frozen=True)
class Part:
    """One job of an evaluation: a method doing a task, or a model judging answers to it."""

    case: Case
    arm: Arm | None = None
    """None for a judging."""
    judged: tuple["Part", ...] = ()
    """The runs whose results a judging reads: two to compare, one to grade, or none if the case holds the answers."""

    @property
    def key(self) -> str:
        """Stored with its job, so its form must not change."""
        if self.arm:
            return f"{self.case.number} run {self.arm.name}"
        return " ".join([str(self.case.number), "judge", *(part.arm.name for part in self.judged if part.arm)])

    @property
    def is_grading(self) -> bool:
        return len(self.judged) == 1
