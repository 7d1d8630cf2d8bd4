"""The inputs of one attempt at a step or an item: its `Assignment` and its `AttemptContext`."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from ..design.model import Agent, Attachment, Design, Step
from ..documents.file_types import TABLES, suffix
from ..llm.models.connections import ChosenModel, Connections
from ..llm.models.profile import Budgets
from ..values import Value
from .controls import Steering
from .evidence.cells import CellReview
from .memory.long_term import Result
from .scheduling.items import Item
from .scheduling.keys import InputHashes

Results = list[tuple[Step, Result]]
MAX_STEPS_NAMED = 8
# An output that a later step builds on gets at most 1/N of a whole reply's words.
MIN_PARTS = 4
MIN_WORDS = 60
NUMBER_OF_WORDS = re.compile(r"(?<![\d.,])(\d{1,3}[,. ]\d{3}|\d{1,6})\+?[ -]words?\b", re.I)


@dataclass(frozen=True)
class Folder:
    files: dict[str, str]
    clashes: list[str]
    """Notices for the step about paths that two independent steps wrote."""


@dataclass(frozen=True)
class Assignment:
    design: Design
    step: Step
    """For an item, a copy with the item's id and without the dependency that supplies the list."""
    agents: list[Agent]
    attachments: list[Attachment]
    inputs: Results
    find_ancestors: Callable[[], Results]
    """Lazy, because computing it for every step of a chain would take quadratic time."""
    files_after: Callable[[str], dict[str, str]]
    may_have_warnings: bool
    folder: Folder
    steering: Steering | None
    hashes: InputHashes
    used_by: list[Step]
    """The steps that receive its output. They are not part of its key."""
    item: Item | None
    reviews: Mapping[str, CellReview]

    @cached_property
    def ancestors(self) -> Results:
        """Nearest first, so the direct inputs lead."""
        return self.find_ancestors()

    def computed_tables(self) -> set[str]:
        """The attached tables that an earlier step has computed on, and whose figures it passes on."""
        if not (tables := {one.name for one in self.attachments if suffix(one.name) in TABLES}):
            return tables  # without walking the ancestors
        reads = (one for _, result in self.ancestors for one in result.partly_read if result.ran_code)
        return {one.name for one in reads if one.kind == "attachment" and one.excused} & tables

    @property
    def ancestors_with_warnings(self) -> Results:
        return [(step, result) for step, result in self.ancestors if result.warning] if self.may_have_warnings else []


class NextStep(Value):
    """A step that gets this one's output."""

    label: str
    takes: str


class AttemptContext(Value):
    """Inputs outside the key. They are frozen when the attempt begins, and a change never redoes a step."""

    setup: str
    """The step's `setup_hash`. If it changes, the context is recomputed."""
    today: date
    """The day on which the run began."""
    budgets: Budgets
    used_by: tuple[NextStep, ...]
    is_result: bool
    most_words: int | None


def context_for(assignment: Assignment, connections: Connections, setup: str, today: date) -> AttemptContext:
    design, next_steps = assignment.design, assignment.used_by
    budgets = connections.budgets(design.settings, step_models(design, assignment.step, connections))
    most_words = _word_limit(budgets, next_steps)
    return AttemptContext(
        setup=setup,
        today=today,
        budgets=budgets,
        used_by=tuple(NextStep(label=step.label, takes=step.inputs) for step in next_steps[:MAX_STEPS_NAMED]),
        is_result=assignment.step.id == design.result_step.id,
        most_words=most_words if most_words and requested_words(design, assignment.step) <= most_words else None,
    )


def step_models(design: Design, step: Step, connections: Connections) -> list[ChosenModel]:
    observers = [connections.model_for("observer")] if design.settings.uses_action_observer else []
    return [*(connections.model_for("agent", agent) for agent in design.agents_of(step)), *observers]


def requested_words(design: Design, step: Step | None) -> int:
    """Returns the word count asked of a step, or 0. Without a check it is a guess, so it never decides a verdict."""
    if step and (step.checks.min_words or step.checks.max_words):
        return step.checks.min_words or 0
    texts = [step.instruction, step.expected_output] if step else []
    texts += [design.task] if step is None or step.id == design.result_step.id else []
    return max((int(re.sub(r"\D", "", found)) for text in texts for found in NUMBER_OF_WORDS.findall(text)), default=0)


def _word_limit(budgets: Budgets, next_steps: list[Step]) -> int | None:
    """Returns the output's word limit. A step that joins several outputs must fit them all into one reply."""
    if budgets.most_words is None or not next_steps:
        return budgets.most_words
    parts = max(MIN_PARTS, *(len(step.needs) for step in next_steps))
    return max(budgets.most_words // parts, min(MIN_WORDS, budgets.most_words))
