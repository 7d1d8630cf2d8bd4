"""The tool types, and `define`, which makes a tool from a function. Errors reach the agent as text."""

import inspect
import json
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
from ..values import Value, fingerprint

Files = Mapping[str, str]
"""A folder: maps each path, with forward slashes, to its blob."""


@dataclass(frozen=True)
class ToolContext:
    """Everything that a tool call can access. The attachments' originals are in the folder too, but not in `files`."""

    files: Files
    attachments: Sequence[Attachment]
    blobs: Blobs
    inputs: Sequence[tuple[Step, str]] = ()
    """The step's ancestors, each with its output."""
    part_characters: int = PART_CHARACTERS
    """How much of a long text to give at a time."""
    answers: Mapping[str, Json | None] | None = None
    """The user's answers by `InputRequest.id`, where None declines one. None itself if nobody can be asked."""


class InputRequest(Value):
    """What a tool has to know from the user. Once that is answered, it is called again."""

    asker: str
    message: str
    form: Json
    """A flat JSON schema."""

    @property
    def id(self) -> str:
        return fingerprint(self.message, json.dumps(self.form, sort_keys=True))


class Passage(Value):
    """A stretch of an attachment's text, or of the output of the step with this id, in characters."""

    kind: Literal["attachment", "input"]
    name: str
    start: int
    end: int


class Outcome(Value):
    text: str
    ok: bool = True
    changes: dict[str, str | None] = {}  # noqa: RUF012
    """Maps each written path to its blob, and each deleted path to None."""
    sources: tuple[str, ...] = ()
    """The passages and pages that the call showed, named as a citation names them."""
    passage: Passage | None = None
    consulted: tuple[str, ...] = ()
    """The attachments that the call searched or computed on, without showing them."""
    left_out: int = 0
    """The number of bytes that the tool itself removed from the middle of the text."""
    request: InputRequest | None = None


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: Json
    run: Callable[[Json, ToolContext], Awaitable[Outcome]]
    """Bad arguments and failures come back as an outcome that is not ok, never as an exception."""
    asks: bool = False
    """Whether each call needs the user's approval."""
    refusal: str = ""
    """Why a call that needs approval is refused in an unattended run. If empty, the run waits instead."""
    has_side_effects: bool = False
    """Whether it has external side effects. If so, a call that a crash interrupted is not repeated without asking."""


Run = Callable[[Json, ToolContext], Awaitable[Outcome]]

JSON_TYPES = {str: "string", int: "integer"}

log = logging.getLogger(__name__)


def define(name: str, description: str, function: Callable[..., Awaitable[Outcome]]) -> Tool:
    """`function` takes the context, then the tool's parameters, each of which is a `str` or an `int`."""
    _context, *parameters = inspect.signature(function).parameters.values()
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
            problems = ", ".join(map(_describe_error, error.errors()))
            raise BadInput(f"Bad arguments: {problems}. {name} takes {', '.join(fields) or 'none'}.") from None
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
    """Replaces lone surrogates, which JSON allows but files and databases reject."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _describe_error(error: ErrorDetails) -> str:
    name = error["loc"][0]
    match error["type"]:
        case "missing":
            return f"'{name}' is missing"
        case "extra_forbidden":
            return f"there is no argument '{name}'"
        case "string_type":
            return f"'{name}' must be a string"
    return f"'{name}' must be a whole number"
