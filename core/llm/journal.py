"""The little that drafting and execution know of storage: an attempt's numbered entries."""

from dataclasses import dataclass
from typing import Protocol

from .messages import Json, Reply, Request

TOOL_KIND = "tool "


@dataclass(frozen=True)
class Charge:
    """The most that one request can use. It counts against the caps until the real figures replace it."""

    tokens: int
    cost: float | None


@dataclass(frozen=True)
class ToolRequest:
    """A tool's use, or a question that a person answers in its place."""

    tool: str
    arguments: Json


def reply_kind(request: Request | ToolRequest) -> str:
    return TOOL_KIND + request.tool if isinstance(request, ToolRequest) else str(request.purpose)


@dataclass(frozen=True)
class Saved:
    speaker: str
    kind: str
    """The request's `reply_kind`."""
    reply: Reply | Json

    def answers(self, speaker: str, request: Request | ToolRequest) -> bool:
        """Whatever the prompt's wording now is."""
        return (self.speaker, self.kind) == (speaker, reply_kind(request))


class Journal(Protocol):
    def saved(self, number: int) -> Saved | None:
        """The reply that this entry got, if it got one."""

    def interrupted(self, number: int) -> int:
        """How often this entry was opened and never closed."""

    async def open(self, number: int, speaker: str, request: Request | ToolRequest, charge: Charge | None) -> int:
        """Record a request before it is sent. Only one that goes to a model has a charge. May raise `Halt`."""

    def stream(self, row: int, partial: str) -> None: ...

    def close(self, row: int, reply: Reply | Json, cost: float | None = None) -> None: ...

    def fail(self, row: int, error: str) -> None: ...

    def set_aside(self, first: int) -> None:
        """Keep the entries from this one on for the record, but replay them no more: their replies were of no use."""
