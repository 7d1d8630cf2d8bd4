"""Provider-neutral requests, replies and messages. An adapter converts them to a wire format."""

from base64 import b64decode, b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Any, Literal, Protocol
from uuid import uuid4

from pydantic import BeforeValidator, Field, PlainSerializer

from ..sampling import Reasoning
from ..values import Value
from .purposes import Purpose

Json = dict[str, Any]
Role = Literal["planner", "observer", "agent"]
NATIVE = "native"
"""The key in `provider_data` for the native protocols' data, which is never sent to Chat Completions."""


class _Part(Value):
    provider_data: Json = Field(default_factory=dict)
    """Data to send back to the provider with this part, such as Gemini's signature on a tool call."""


class Text(_Part):
    kind: Literal["text"] = "text"
    text: str


class Picture(_Part):
    """Allowed only in a user message: Chat Completions accepts no picture in a tool result."""

    kind: Literal["picture"] = "picture"
    media_type: str
    data: Annotated[
        bytes,
        BeforeValidator(lambda given: b64decode(given) if isinstance(given, str) else given),
        PlainSerializer(lambda data: b64encode(data).decode()),  # the journal stores JSON
    ] = Field(repr=False)


class Thinking(_Part):
    kind: Literal["thinking"] = "thinking"
    text: str


class ToolCall(_Part):
    kind: Literal["tool_call"] = "tool_call"
    id: str
    name: str
    arguments: str
    """The model's raw text, which may be invalid JSON."""


class ToolResult(_Part):
    kind: Literal["tool_result"] = "tool_result"
    call_id: str
    text: str


Part = Annotated[Text | Picture | Thinking | ToolCall | ToolResult, Field(discriminator="kind")]


class Message(Value):
    role: Literal["system", "user", "assistant", "tool"]
    parts: tuple[Part, ...] = ()
    cache_points: tuple[int, ...] = ()
    """Offsets in a user's text. Other prompts are the same up to each, so a provider may cache that much."""

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.parts if isinstance(part, Text | ToolResult))

    @property
    def segments(self) -> list[str]:
        """The text, divided at its cache points."""
        text = self.text
        return [text[start:end] for start, end in pairwise((0, *self.cache_points, len(text)))]

    @property
    def thoughts(self) -> str:
        return "\n\n".join(part.text.strip() for part in self.parts if isinstance(part, Thinking) and part.text.strip())

    @property
    def pictures(self) -> list[Picture]:
        return [part for part in self.parts if isinstance(part, Picture)]

    @property
    def tool_calls(self) -> list[ToolCall]:
        return [part for part in self.parts if isinstance(part, ToolCall)]


class ToolDefinition(Value):
    name: str
    description: str = ""
    parameters: Json


class ModelOverrides(Protocol):
    """An agent's overrides of the model settings. None falls back on Settings."""

    @property
    def connection(self) -> str | None: ...

    @property
    def model(self) -> str | None: ...

    @property
    def temperature(self) -> float | None: ...

    @property
    def reasoning(self) -> Reasoning | None: ...


@dataclass(frozen=True)
class Speaker:
    """On whose behalf a call is made, and what for."""

    role: Role
    name: str
    purpose: Purpose
    own: ModelOverrides | None = None


class Request(Value):
    purpose: Purpose
    model: str
    messages: tuple[Message, ...]
    max_tokens: int
    json_schema: Json | None = None
    tools: tuple[ToolDefinition, ...] = ()
    temperature: float | None = None
    reasoning: Reasoning | None = None
    stop: str | None = None
    """The reply ends before this text."""

    @property
    def pictures(self) -> tuple[Picture, ...]:
        return tuple(picture for message in self.messages for picture in message.pictures)


class Usage(Value):
    prompt_tokens: int
    completion_tokens: int
    cached_tokens: int = 0
    """Prompt tokens read from the provider's cache."""
    cache_write_tokens: int = 0
    """Prompt tokens written to the provider's cache."""
    thinking_tokens: int = 0
    """Completion tokens spent on thinking, if the provider reports them separately."""


class Reply(Value):
    message: Message = Message(role="assistant")
    finish: Literal["stop", "length", "overflow", "no_tools"] = "stop"
    """The caller handles `overflow` and `no_tools`. They are journalled as replies, so that a replay repeats them."""
    usage: Usage | None = None
    prompt_room: int | None = None
    """After an overflow, the tokens available for a shorter prompt."""
    cost: float | None = None
    """In US dollars, where the endpoint states what it billed."""

    @property
    def text(self) -> str:
        return self.message.text


def system(text: str) -> Message:
    return Message(role="system", parts=(Text(text=text),))


def user(text: str, *pictures: Picture, cache_points: Sequence[int] = ()) -> Message:
    return Message(role="user", parts=(Text(text=text), *pictures), cache_points=cache_points)


def extended(message: Message, ending: str) -> Message:
    """A user's message with another paragraph."""
    return user(f"{message.text}\n\n{ending}", *message.pictures, cache_points=message.cache_points)


def assistant(text: str, thoughts: str = "", tool_calls: tuple[ToolCall, ...] = ()) -> Message:
    written = (Thinking(text=thoughts), Text(text=text))
    return Message(role="assistant", parts=(*(part for part in written if part.text), *tool_calls))


def tool_result(call: ToolCall, text: str) -> Message:
    return Message(role="tool", parts=(ToolResult(call_id=call.id, text=text),))


def new_call_id() -> str:
    """Mistral takes only nine letters or digits."""
    return uuid4().hex[:9]
