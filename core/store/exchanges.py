"""Converts journal rows to and from typed values. An exchange is a call with its request and reply."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from ..llm.journal import TOOL_KIND, ToolRequest
from ..llm.messages import Json, Message, Reply, Request
from .database import AnyRow


class MessageLog:
    """Deduplicates an attempt's messages, which are numbered in order of first appearance.

    A stored request contains new messages in full and earlier ones by number, so a lane's calls must be read in order.
    """

    def __init__(self) -> None:
        self._messages: list[Message] = []
        self._numbers: dict[str, int] = {}

    def pack_request(self, request: Request) -> Json:
        """Once its row is saved, pass the request to `note`, which numbers its new messages."""
        listed = [self._number_or_message(message) for message in request.messages]
        return request.model_dump(exclude={"messages"}, exclude_defaults=True) | {"messages": listed}

    def note(self, request: Request, stored: Json) -> None:
        for message, item in zip(request.messages, stored["messages"], strict=True):
            if not isinstance(item, int):
                self.add(message)

    def read_request(self, stored: Json) -> Request:
        messages = [self._messages[item] if isinstance(item, int) else self._read(item) for item in stored["messages"]]
        return Request.model_validate(stored | {"messages": messages})

    def pack_reply(self, reply: Reply) -> Json:
        return reply.model_dump(exclude={"message"}) | {"message": _compact(reply.message)}

    def read_reply(self, stored: Json) -> Reply:
        return Reply.model_validate(stored | {"message": self._read(stored["message"])})

    def _number_or_message(self, message: Message) -> int | Json:
        number = self._numbers.get(message.model_dump_json())
        return _compact(message) if number is None else number

    def _read(self, stored: Json) -> Message:
        return self.add(Message.model_validate(stored))

    def add(self, message: Message) -> Message:
        self._numbers[message.model_dump_json()] = len(self._messages)
        self._messages.append(message)
        return message


def _compact(message: Message) -> Json:
    parts = [{"kind": part.kind} | part.model_dump(exclude_defaults=True) for part in message.parts]
    return {"role": message.role, "parts": parts} | message.model_dump(include={"cache_points"}, exclude_defaults=True)


@dataclass(frozen=True)
class Call:
    id: int
    step: str
    """The step's id, or a reserved id for a stage of drafting."""
    state: Literal["open", "saved", "failed", "interrupted", "set aside"]
    to_model: bool
    speaker: str
    purpose: str
    """A label for display. Empty if nothing was sent, and the entry only records the path that the caller took."""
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
    """`log` must have read the earlier rows of this row's attempt and lane."""
    call = {name: getattr(row, name) for name in Call.__dataclass_fields__}
    if row.reply_kind.startswith(TOOL_KIND):
        request = ToolRequest(row.reply_kind.removeprefix(TOOL_KIND), row.request)
        return ToolExchange(**call, request=request, reply=row.reply)
    return ModelExchange(**call, request=log.read_request(row.request), reply=row.reply and log.read_reply(row.reply))


def exchanges_of(rows: Iterable[AnyRow]) -> Iterator[Exchange]:
    """`rows` must cover complete attempts, oldest first."""
    logs = defaultdict[tuple[int, str], MessageLog](MessageLog)
    return (exchange_of(row, logs[row.attempt_id, row.lane]) for row in rows)
