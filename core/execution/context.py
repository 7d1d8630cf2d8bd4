"""What an attempt is told besides the things in its key. It is frozen when the attempt begins, and redoes no step."""

from datetime import date

from ..design.model import Design, Step
from ..llm.connections import ChosenModel, Connections
from ..llm.profile import Budgets
from ..values import Value
from .assignment import Assignment

MOST_STEPS_NAMED = 8
# An output that a later step builds on gets at most this share of the words of a whole reply.
FEWEST_PARTS = 4
FEWEST_WORDS = 60


class NextStep(Value):
    """A step that gets this one's output."""

    label: str
    takes: str


class AttemptContext(Value):
    setup: str
    """The step's `setup_hash`. Under another one, the context is worked out anew."""
    today: date
    """The day on which the run began."""
    budgets: Budgets
    used_by: tuple[NextStep, ...]
    is_result: bool
    most_words: int | None


def context_for(assignment: Assignment, connections: Connections, setup: str, today: date) -> AttemptContext:
    design, next_steps = assignment.design, assignment.used_by
    budgets = connections.budgets(design.settings, step_models(design, assignment.step, connections))
    return AttemptContext(
        setup=setup,
        today=today,
        budgets=budgets,
        used_by=tuple(NextStep(label=step.label, takes=step.inputs) for step in next_steps[:MOST_STEPS_NAMED]),
        is_result=assignment.step.id == design.result_step.id,
        most_words=_most_words(budgets, next_steps),
    )


def step_models(design: Design, step: Step, connections: Connections) -> list[ChosenModel]:
    observers = [connections.model_for("observer")] if design.settings.uses_action_observer else []
    return [*(connections.model_for("agent", agent) for agent in design.agents_of(step)), *observers]


def _most_words(budgets: Budgets, next_steps: list[Step]) -> int | None:
    """The step that joins several outputs has to fit them all into one reply."""
    if budgets.most_words is None or not next_steps:
        return budgets.most_words
    parts = max(FEWEST_PARTS, *(len(step.needs) for step in next_steps))
    return max(budgets.most_words // parts, min(FEWEST_WORDS, budgets.most_words))
