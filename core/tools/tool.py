"""What a tool is: a function from arguments and a step's folder to text, and perhaps a changed folder."""

import inspect
import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import ConfigDict, ValidationError, create_model
from pydantic_core import ErrorDetails

from ..design.model import Attachment, Step
from ..documents.attachments import Blobs
from ..documents.sections import PART_CHARACTERS
from ..errors import BadInput, StudioError
from ..llm.messages import Json
from ..values import Value

Files = Mapping[str, str]
"""A folder, as paths with forward slashes and the blob that each holds."""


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


# MERGED: Making a tool from a function, so that bad arguments and failures reach the agent as text.


Run = Callable[[Json, ToolContext], Awaitable[Outcome]]

JSON_TYPES = {str: "string", int: "integer"}

log = logging.getLogger(__name__)


def define(name: str, description: str, function: Callable[..., Awaitable[Outcome]]) -> Tool:
    """`function` takes the context, then the tool's parameters, each of which is a `str` or an `int`."""
    _workspace, *parameters = inspect.signature(function).parameters.values()
    fields: dict[str, Any] = {p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in parameters}
    # Models write 3 for "3" and the reverse, and either is clear enough.
    config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)
    model = create_model(name, __config__=config, **fields)

    async def run(arguments: Json, context: ToolContext) -> Outcome:
        try:
            valid = model.model_validate(
                {key: _storable(value) for key, value in arguments.items() if value is not None}
            )
        except ValidationError as error:
            faults = ", ".join(map(_explained, error.errors()))
            raise BadInput(f"Bad arguments: {faults}. {name} takes {', '.join(fields) or 'none'}.") from None
        return await function(context, **dict(valid))

    properties = {p.name: {"type": JSON_TYPES[p.annotation]} for p in parameters}
    schema = {
        "type": "object",
        "properties": properties,
        "required": [p.name for p in parameters if p.default is p.empty],
    }
    return Tool(name, description, schema, errors_as_text(run))


def errors_as_text(run: Run) -> Run:
    async def safely(arguments: Json, context: ToolContext) -> Outcome:
        try:
            return await run(arguments, context)
        except StudioError as error:
            return Outcome(text=str(error), ok=False)
        except Exception as error:
            log.debug("A tool failed", exc_info=True)
            return Outcome(text=f"The tool failed: {error or type(error).__name__}", ok=False)

    return safely


def _storable(value: object) -> object:
    """JSON can spell half of a surrogate pair, which no file or database takes."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _explained(fault: ErrorDetails) -> str:
    name = fault["loc"][0]
    match fault["type"]:
        case "missing":
            return f"'{name}' is missing"
        case "extra_forbidden":
            return f"there is no argument '{name}'"
        case "string_type":
            return f"'{name}' must be a string"
    return f"'{name}' must be a whole number"
