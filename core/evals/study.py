"""One evaluation as it was ordered: its tasks, and the methods that do them."""

from ..design.model import Design
from ..scoring import Winner
from ..values import Value

AUTOAGENTS = "autoagents"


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
    name: str
    title: str
    design: Design
    """All but the task. Without steps, a team is drafted for each task."""
    baseline: str = ""


class Study(Value):
    experiment: str
    title: str
    cases: tuple[Case, ...]
    arms: tuple[Arm, ...]
    """The first is the one that the others are measured against."""
    parallel: int
    """How many runs go at once."""

    @property
    def rivals(self) -> tuple[Arm, ...]:
        """On open questions, those whose answers are judged against the first arm's."""
        return self.arms[1:] if self.experiment == "open" else ()
