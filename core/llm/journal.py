"""The journal interface: an attempt's numbered requests and replies, as drafting and execution see them."""

from dataclasses import dataclass, replace
from typing import Protocol

from .messages import Json, Reply, Request

TOOL_KIND = "tool "


@dataclass(frozen=True)
class Charge:
    """The most that one request can use. It counts against the caps until the real figures replace it."""

    prompt_tokens: int
    reply_tokens: int
    prompt_cost: float | None
    cost: float | None
    """The cost of the prompt and the reply together."""
    margin_tokens: int = 0
    """The part of `prompt_tokens` that is reserved in case the estimate is low."""

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.reply_tokens

    def with_reply_of(self, tokens: int) -> "Charge":
        if self.cost is None or self.prompt_cost is None:
            return replace(self, reply_tokens=tokens)
        reply_cost = (self.cost - self.prompt_cost) * tokens / self.reply_tokens
        return replace(self, reply_tokens=tokens, cost=self.prompt_cost + reply_cost)

    def without_margin(self) -> "Charge":
        estimated = replace(self, prompt_tokens=self.prompt_tokens - self.margin_tokens, margin_tokens=0)
        if self.cost is None or self.prompt_cost is None or not self.margin_tokens:
            return estimated
        saved = self.prompt_cost * self.margin_tokens / self.prompt_tokens
        return replace(estimated, prompt_cost=self.prompt_cost - saved, cost=self.cost - saved)


@dataclass(frozen=True)
class ToolRequest:
    """A tool call, or a question that the user answers in place of a tool."""

    tool: str
    arguments: Json


def reply_kind(request: Request | ToolRequest) -> str:
    return TOOL_KIND + request.tool if isinstance(request, ToolRequest) else str(request.purpose)


@dataclass(frozen=True)
class SavedEntry:
    speaker: str
    kind: str
    """The request's `reply_kind`."""
    reply: Reply | Json

    def answers(self, speaker: str, request: Request | ToolRequest) -> bool:
        """Whether this entry matches the request. The prompt's wording is ignored."""
        return (self.speaker, self.kind) == (speaker, reply_kind(request))


class Journal(Protocol):
    def saved(self, number: int) -> SavedEntry | None:
        """The entry's saved reply, if it has one."""

    def interrupted(self, number: int) -> int:
        """How often this entry was opened and never closed."""

    async def open(self, number: int, speaker: str, request: Request | ToolRequest, charge: Charge | None) -> int:
        """Record a request before it is sent. Only one that goes to a model has a charge. May raise `Halt`."""

    def reply_limit(self, row: int) -> int:
        """An open request's reply limit in tokens. Near a cap, it is lower than requested."""

    def stream(self, row: int, partial: str) -> None: ...

    def close(self, row: int, reply: Reply | Json, cost: float | None = None, is_usable: bool = True) -> None:
        """Saves the reply. Raises `Halt` if a cap's `reply_limit` truncated it; it is then requested again later."""

    def reinstate(self, row: int) -> None:
        """Marks a reply that was closed as unusable as valid after all, so that it is replayed."""

    def fail(self, row: int, error: str) -> None: ...

    def drop(self, row: int) -> None:
        """Records a request that was cancelled in flight. It is assumed to be billed."""

    def set_aside(self, first: int) -> None:
        """Excludes the entries from `first` on from replay, but keeps them for the record."""
