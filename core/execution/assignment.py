"""All that one attempt at a step, or at one of its items, may know."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from ..design.model import Agent, Attachment, Design, Step
from .controls import Steering
from .items import Item
from .keys import InputHashes
from .memory.long_term import Result

Results = list[tuple[Step, Result]]


@dataclass(frozen=True)
class Folder:
    files: dict[str, str]
    clashes: list[str]
    """For the step to be told: paths that two independent steps wrote."""


@dataclass(frozen=True)
class Assignment:
    design: Design
    step: Step
    """For an item it has the item's id, and does not need the step that holds the list."""
    agents: list[Agent]
    attachments: list[Attachment]
    inputs: Results
    find_ancestors: Callable[[], Results]
    """Called only on demand, or the work on a chain would grow with the square of its length."""
    files_after: Callable[[str], dict[str, str]]
    """Gives an ancestor's files, as its checks saw them."""
    may_have_doubts: bool
    """Some result of the run has."""
    folder: Folder
    steering: Steering | None
    hashes: InputHashes
    used_by: list[Step]
    """The steps that get its output. They are no part of its key."""
    item: Item | None = None

    @cached_property
    def ancestors(self) -> Results:
        """Nearest first, so the direct inputs lead."""
        return self.find_ancestors()

    @property
    def doubted(self) -> Results:
        return [(step, result) for step, result in self.ancestors if result.doubt] if self.may_have_doubts else []
