"""The little that drafting and execution know of storage: an attempt's numbered entries."""

from dataclasses import dataclass
from typing import Protocol

from .messages import Json, Usage


@dataclass(frozen=True)
class Charge:
    """The most that one request can use. It counts against the caps until the real figures replace it."""

    tokens: int
    cost: float | None


class Journal(Protocol):
    def saved(self, number: int) -> Json | None:
        """The reply that this entry got, if it got one."""

    def interrupted(self, number: int) -> int:
        """How often this entry was opened and never closed."""

    async def open(self, number: int, speaker: str, purpose: str, request: Json, charge: Charge | None) -> int:
        """Record a request before it is sent. Without a charge it is a tool call or a question. May raise `Halt`."""

    def stream(self, row: int, partial: str) -> None: ...

    def close(self, row: int, reply: Json, usage: Usage | None = None, cost: float | None = None) -> None: ...

    def fail(self, row: int, error: str) -> None: ...

    def set_aside(self, first: int) -> None:
        """Keep the entries from this one on for the record, but replay them no more: their replies were of no use."""
