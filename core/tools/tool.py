"""What a tool is: a function from arguments and a step's folder to text, and perhaps a changed folder."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from ..design.model import Attachment, Step
from ..llm.messages import Json
from ..values import Value
from .parts import PART_CHARACTERS

Files = Mapping[str, str]
"""A folder, as paths with forward slashes and the blob that each holds."""


class Blobs(Protocol):
    """Content, filed under its hash."""

    def put(self, data: bytes) -> str: ...

    def hold(self, data: bytes) -> str:
        """Only for a while, and for this process."""

    def get(self, blob: str) -> bytes: ...

    def __hash__(self) -> int: ...


@dataclass(frozen=True)
class ToolContext:
    """All that one call may see. The attachments' originals are in the folder too, without being in `files`."""

    files: Files
    attachments: Sequence[Attachment]
    blobs: Blobs
    inputs: Sequence[tuple[Step, str]] = ()
    """The step's ancestors, each with its output."""
    part_characters: int = PART_CHARACTERS
    """How much of a long text to give at a time."""


class Passage(Value):
    """A stretch of an attachment's text, or of the output of the step with this id, in characters."""

    kind: Literal["attachment", "input"]
    name: str
    start: int
    end: int


class Outcome(Value):
    text: str
    """What the agent is told."""
    ok: bool = True
    changes: dict[str, str | None] = {}  # noqa: RUF012
    """The files that the call wrote, and with None those that it deleted."""
    sources: tuple[str, ...] = ()
    """The passages and pages that the call showed, named as a citation names them."""
    passage: Passage | None = None
    consulted: tuple[str, ...] = ()
    """The attachments that the call searched or computed on, without showing them."""
    left_out: int = 0
    """How many bytes the tool itself cut from the middle of the text."""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: Json
    run: Callable[[Json, ToolContext], Awaitable[Outcome]]
    """Bad arguments and failures come back as an outcome that is not ok, never as an exception."""
    asks: bool = False
    """Each call waits for a person's approval."""
    refusal: str = ""
    """If not empty, why a call that `asks` is refused when nobody attends the run. Otherwise the run waits."""
    outside_effects: bool = False
    """A call that a crash interrupted is not repeated without asking."""
