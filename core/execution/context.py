"""What an attempt is told besides the things in its key. It is frozen when the attempt begins, and redoes no step."""

from datetime import date

from ..design.model import Step
from ..llm.endpoint import Endpoint
from ..llm.profile import Budgets
from ..values import Value
from .build import Assignment

MOST_USERS_NAMED = 8
# An output that a later step builds on gets at most this share of the words of a whole reply.
FEWEST_PARTS = 3
FEWEST_WORDS = 60


class User(Value):
    """A step that gets this one's output."""

    label: str
    takes: str


class AttemptContext(Value):
    today: date
    """The day on which the run began."""
    budgets: Budgets
    used_by: tuple[User, ...]
    is_result: bool
    most_words: int | None


def context_for(assignment: Assignment, endpoint: Endpoint, today: date) -> AttemptContext:
    design, users = assignment.design, assignment.users
    budgets = endpoint.budgets(design.settings, step_models(assignment, endpoint))
    return AttemptContext(
        today=today,
        budgets=budgets,
        used_by=tuple(User(label=step.label, takes=step.inputs) for step in users[:MOST_USERS_NAMED]),
        is_result=assignment.step.id == design.result_step.id,
        most_words=_most_words(budgets, users),
    )


def step_models(assignment: Assignment, endpoint: Endpoint) -> list[str]:
    settings = assignment.design.settings
    observers = [endpoint.model_for("observer")] if settings.uses_action_observer else []
    return [*(endpoint.model_for("agent", agent.model) for agent in assignment.agents), *observers]


def _most_words(budgets: Budgets, users: list[Step]) -> int | None:
    """The step that joins several outputs has to fit them all into one reply."""
    if budgets.most_words is None or not users:
        return budgets.most_words
    parts = max(FEWEST_PARTS, *(len(step.needs) for step in users))
    return max(budgets.most_words // parts, min(FEWEST_WORDS, budgets.most_words))
