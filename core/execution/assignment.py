"""All that one attempt at a step, or at one of its items, may know."""

from dataclasses import dataclass

from ..design.model import Agent, Attachment, Design, Step
from .controls import Steering
from .items import Item
from .keys import InputHashes
from .records import Result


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
    ancestors: list[tuple[Step, Result]]
    """Nearest first, so the direct inputs lead."""
    folder: Folder
    steering: Steering | None
    hashes: InputHashes
    used_by: list[Step]
    """The steps that get its output. They are no part of its key."""
    item: Item | None = None

    @property
    def inputs(self) -> list[tuple[Step, Result]]:
        return self.ancestors[: len(self.step.needs)]
