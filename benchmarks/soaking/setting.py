"""The databases, protocols and kinds of job that the soak goes through, and one endpoint for all protocols."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from tempfile import TemporaryDirectory

from tests.support.endpoint import Body, Say
from tests.support.postgres import SERVER, fresh_database
from tests.support.protocols import PATHS, ProtocolEndpoint, Turn

from ..environment import with_only
from .script import Json

CUT_OFF = {"responses": "max_output_tokens", "anthropic": "max_tokens", "gemini": "MAX_TOKENS"}
SQLITE_TURNS = 7
"""For each turn on PostgreSQL, where starting a worker takes most of the time."""


@dataclass(frozen=True)
class Setting:
    protocol: str = "chat"
    on_postgres: bool = False
    is_batch: bool = False

    @property
    def database(self) -> str:
        return "PostgreSQL" if self.on_postgres else "SQLite"

    @contextmanager
    def variables(self, endpoint: ProtocolEndpoint) -> Iterator[dict[str, str]]:
        """With a new home folder and database."""
        url = endpoint.url + "beta" * (self.protocol == "gemini")
        with TemporaryDirectory() as home, fresh_database() if self.on_postgres else nullcontext("") as database:
            place = {"AUTOAGENTS_HOME": home, "AUTOAGENTS_DATABASE_URL": database}
            yield with_only(**place, OPENAI_BASE_URL=url, OPENAI_API_KEY="none", AUTOAGENTS_PROTOCOL=self.protocol)


def settings() -> list[Setting]:
    """In an order in which a short soak meets some of everything."""
    protocols, databases = list(PATHS), [False, bool(SERVER), *[False] * (SQLITE_TURNS - 1)]
    return [
        Setting(protocols[(turn + at) % len(protocols)], on_postgres, is_batch=(turn // len(protocols) + at) % 2 == 1)
        for turn in range(2 * len(protocols))
        for at, on_postgres in enumerate(databases)
    ]


class AnyProtocolEndpoint(ProtocolEndpoint):
    """The script sees each request, and gives each reply, as in Chat Completions. `asked` holds them so."""

    def __init__(self, protocol: str, script: Callable[[Json], object]) -> None:
        super().__init__(protocol)
        self.asked: list[Json] = []
        self._script = script
        self.answer = self._translated

    def _translated(self, body: Body) -> object:
        self.requests.clear()
        self.asked.append(chat := as_chat(self.protocol, body))
        reply = self._script(chat)
        return as_turn(self.protocol, reply) if isinstance(reply, Say) and self.protocol != "chat" else reply


def as_turn(protocol: str, reply: Say) -> Turn:
    call = reply.tool_calls[0] if reply.tool_calls else None
    return Turn(reply.text, call, finish=CUT_OFF[protocol] if reply.finish == "length" else None)


def as_chat(protocol: str, body: Body) -> Body:
    if protocol == "chat":
        return body
    opening = body.get("system") or body.get("systemInstruction") or body.get("instructions")
    turns = body.get("messages") or body.get("contents") or body["input"]
    messages = [{"role": "system", "content": _text(opening)}] if opening else []
    for turn in (turn for turn in turns if turn.get("type") != "function_call"):
        is_result = any(
            f'"{mark}"' in json.dumps(turn) for mark in ("function_call_output", "tool_result", "functionResponse")
        )
        role = "tool" if is_result else {"model": "assistant", "developer": "system"}.get(turn["role"], turn["role"])
        messages.append({"role": role, "content": _text(turn)})
    chat = Body(messages=messages, tools=body.get("tools"))
    chat.purpose = body.purpose
    return chat


def _text(content: object) -> str:
    if isinstance(content, list):
        return "".join(map(_text, content))
    if isinstance(content, dict):
        return _text(content.get("text") or content.get("content") or content.get("parts"))
    return content or ""
