"""Short-term memory: the thoughts, drafts, tool calls and verdicts of one attempt at a step."""

from collections.abc import Iterable
from itertools import takewhile
from typing import Literal

from ...llm.messages import Json
from ...tools.tool import Passage
from ...values import Value
from .dynamic import MemoryPart

# The speakers that are not agents.
PERSON = "You"
ACTION_OBSERVER = "Action Observer"
CHECKS = "Checks"


class Entry(Value):
    """One turn of a short-term memory."""

    kind: Literal["thought", "draft", "edit", "comment", "critique", "tool", "check", "verdict", "note", "notice"]
    speaker: str
    text: str
    round: int = 0
    ok: bool = True
    """False for a verdict or comment that objects, a tool call or check that failed, and a draft that was cut off."""
    tool: str = ""
    arguments: Json = {}  # noqa: RUF012
    passage: Passage | None = None
    """The passage of an attachment or input that a tool's result contains in full."""
    is_set_aside: bool = False
    """A try that another has replaced. The user can read it, but no model is sent it, and it supports no figure."""


class Trace(Value):
    """The dynamic and the short-term memory of an attempt, as they are stored and shown."""

    memory: tuple[MemoryPart, ...] = ()
    entries: tuple[Entry, ...] = ()
    round: int = 1


class ShortTermMemory:
    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.round = 1

    def add(self, entry: Entry) -> None:
        self.entries.append(entry.but(round=self.round))

    def add_notice(self, text: str, speaker: str = "") -> None:
        """Adds an entry that the user sees and no model is sent."""
        self.add(Entry(kind="notice", speaker=speaker, text=text))

    def set_aside(self, indexes: Iterable[int]) -> None:
        for index in indexes:
            self.entries[index] = self.entries[index].but(is_set_aside=True)

    @property
    def standing(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.is_set_aside]

    @property
    def draft(self) -> Entry | None:
        return next((entry for entry in reversed(self.standing) if entry.kind == "draft"), None)

    @property
    def failures(self) -> list[Entry]:
        """The checks, verdicts and tool calls that have failed since the latest draft."""
        since = takewhile(lambda entry: entry.kind != "draft", reversed(self.standing))
        return [entry for entry in since if not entry.ok][::-1]

    @property
    def failed_code(self) -> Entry | None:
        """The latest run of an agent's code, if it failed."""
        last = next((entry for entry in reversed(self.standing) if entry.tool == "run_python"), None)
        return None if last is None or last.ok else last
