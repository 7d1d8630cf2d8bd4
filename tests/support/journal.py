"""A journal in memory, which follows `core.llm.journal.Journal`."""

from dataclasses import dataclass, field

from autoagents_studio.core.llm.halts import CapReached, PauseCause, PauseReason
from autoagents_studio.core.llm.journal import Charge, SavedEntry, ToolRequest, reply_kind
from autoagents_studio.core.llm.messages import Reply, Request


@dataclass
class Row:
    number: int
    speaker: str
    request: Request | ToolRequest
    charge: Charge | None
    partials: list[str] = field(default_factory=list)
    reply: Reply | dict | None = None
    cost: float | None = None
    error: str | None = None
    set_aside: bool = False


class MemoryJournal:
    def __init__(self, max_calls=None):
        self.rows = []
        self.max_calls = max_calls

    @property
    def calls(self):
        """The rows that stand for requests to a model."""
        return [row for row in self.rows if row.charge]

    def saved(self, number):
        row = next((row for row in self._entry(number) if row.reply is not None), None)
        return row and SavedEntry(row.speaker, reply_kind(row.request), row.reply)

    def interrupted(self, number):
        return sum(row.reply is None and row.error is None for row in self._entry(number))

    async def open(self, number, speaker, request, charge):
        if charge and self.max_calls is not None and len(self.calls) >= self.max_calls:
            raise CapReached(PauseCause(reason=PauseReason.OWN_CAP))
        self.rows.append(Row(number, speaker, request, charge))
        return len(self.rows) - 1

    def reply_limit(self, row):
        return self.rows[row].request.max_tokens

    def stream(self, row, partial):
        self.rows[row].partials.append(partial)

    def close(self, row, reply, cost=None, is_usable=True):
        self.rows[row].reply, self.rows[row].cost = reply, cost

    def fail(self, row, error):
        self.rows[row].error = error

    def drop(self, row):
        self.fail(row, "Stopped before the reply was complete.")

    def set_aside(self, first):
        for row in self.rows:
            row.set_aside |= row.number >= first

    def _entry(self, number):
        return [row for row in self.rows if row.number == number and not row.set_aside]
