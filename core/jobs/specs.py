"""What each kind of job was asked to do."""

from typing import Literal

from ..execution.tool_use import Person
from ..values import Value


class DraftSpec(Value):
    goal: Literal["draft", "review", "apply", "settle", "request"]
    attended: bool = True
    """Stop after each review, for the person to weigh the findings."""
    may_ask: bool = False
    request: str = ""
    review_after: bool = False


class RunSpec(Value):
    draft_first: bool = False
    method: str = ""
    """The name of a baseline that does the task in place of a team."""
    person: Person = "reachable"
    plan_changes_wait: bool = False


class JudgeSpec(Value):
    task: str
    first: str
    second: str


class GradeSpec(Value):
    task: str
    answer: str
    rubric: str


class EvalSpec(Value):
    """The tasks and methods are large, and a job's row is read often, so they are kept apart: see `parts`."""

    experiment: str
