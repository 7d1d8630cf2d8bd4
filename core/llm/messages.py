"""What is asked of a model, and what comes back."""

from dataclasses import dataclass
from typing import Any, Literal

from ..values import Value
from .endpoint import Role

Json = dict[str, Any]
Shape = Literal["prose", "paragraph", "points"]


@dataclass(frozen=True)
class Speaker:
    """On whose behalf a call is made, and what for."""

    role: Role
    name: str
    purpose: str
    model: str | None = None


@dataclass(frozen=True)
class Request:
    model: str
    messages: list[Json]
    max_tokens: int
    schema: Json | None = None
    tools: list[Json] | None = None
    shape: Shape = "prose"
    """Of a reply without a schema. Only the built-in server holds a model to it."""


class Usage(Value):
    prompt_tokens: int
    completion_tokens: int
    cached_tokens: int = 0


class Reply(Value):
    text: str = ""
    thoughts: str = ""
    tool_calls: list[Json] = []  # noqa: RUF012
    """As the provider sent them, because some want their own extra fields back."""
    finish: Literal["stop", "length", "overflow", "no_tools"] = "stop"
    """The last two are refusals that the caller works around. Saved like replies, they replay the same way."""
    usage: Usage | None = None


def system(text: str) -> Json:
    return {"role": "system", "content": text}


def user(text: str) -> Json:
    return {"role": "user", "content": text}


def assistant(text: str) -> Json:
    return {"role": "assistant", "content": text}
