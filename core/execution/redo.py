"""Why a step has to be done, instead of keeping an earlier result."""

from dataclasses import dataclass
from enum import StrEnum, auto


class RedoCause(StrEnum):
    NO_RESULT = auto()
    INPUT_REDONE = auto()
    ITEMS = auto()
    """Some of its items have to be done."""
    SETUP = auto()
    """The model, its tools or the prompts differ."""
    FRESH_RUN = auto()
    """The earlier result would hold, but the person did not want it taken over."""

    # Each of these names the one of the step's `InputHashes` that differs.
    TASK = auto()
    ROW = auto()
    AGENTS = auto()
    ATTACHMENTS = auto()
    SETTINGS = auto()
    INPUTS = auto()
    FILES = auto()
    STEERING = auto()


@dataclass(frozen=True)
class Redo:
    cause: RedoCause
    input_label: str = ""
    """With `INPUT_REDONE`: which input."""
