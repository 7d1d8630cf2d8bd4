"""A row of the journal as a typed value: a call, and with its request and reply an exchange."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from ..llm.journal import TOOL_KIND, ToolRequest
from ..llm.messages import Json, Reply, Request
from .database import AnyRow
from .message_log import MessageLog


@dataclass(frozen=True)
class Call:
    id: int
    step: str
    """Or a reserved id, for a stage of drafting."""
    state: Literal["open", "saved", "failed", "interrupted", "set aside"]
    to_model: bool
    speaker: str
    purpose: str
    """In words, for people. Empty where nothing was sent, and the entry only marks the way that the caller took."""
    prompt_tokens: int | None
    completion_tokens: int | None
    cached_tokens: int | None
    cost: float | None
    started: float
    ended: float | None
    error: str
    partial: str


@dataclass(frozen=True)
class ModelExchange(Call):
    request: Request
    reply: Reply | None


@dataclass(frozen=True)
class ToolExchange(Call):
    request: ToolRequest
    reply: Json | None


Exchange = ModelExchange | ToolExchange


def exchange_of(row: AnyRow, log: MessageLog) -> Exchange:
    """`log` has read the earlier rows of this row's attempt and lane."""
    call = {name: getattr(row, name) for name in Call.__dataclass_fields__}
    if row.reply_kind.startswith(TOOL_KIND):
        request = ToolRequest(row.reply_kind.removeprefix(TOOL_KIND), row.request)
        return ToolExchange(**call, request=request, reply=row.reply)
    return ModelExchange(**call, request=log.read_request(row.request), reply=row.reply and log.read_reply(row.reply))


def exchanges_of(rows: Iterable[AnyRow]) -> Iterator[Exchange]:
    """`rows` are whole attempts, oldest first."""
    logs = defaultdict[tuple[int, str], MessageLog](MessageLog)
    return (exchange_of(row, logs[row.attempt_id, row.lane]) for row in rows)
