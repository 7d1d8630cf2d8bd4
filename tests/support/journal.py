"""A journal in memory, which follows `core.llm.journal.Journal`."""

from dataclasses import dataclass, field

from autoagents_studio.core.llm.halts import CapReached
from autoagents_studio.core.llm.journal import Charge
from autoagents_studio.core.llm.messages import Usage


@dataclass
class Row:
    number: int
    speaker: str
    purpose: str
    request: dict
    charge: Charge | None
    partials: list[str] = field(default_factory=list)
    reply: dict | None = None
    usage: Usage | None = None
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
        return next((row.reply for row in self._entry(number) if row.reply is not None), None)

    def interrupted(self, number):
        return sum(row.reply is None and row.error is None for row in self._entry(number))

    async def open(self, number, speaker, purpose, request, charge):
        if charge and self.max_calls is not None and len(self.calls) >= self.max_calls:
            raise CapReached(f"The cap of {self.max_calls} calls is reached.")
        self.rows.append(Row(number, speaker, purpose, request, charge))
        return len(self.rows) - 1

    def stream(self, row, partial):
        self.rows[row].partials.append(partial)

    def close(self, row, reply, usage=None, cost=None):
        closed = self.rows[row]
        closed.reply, closed.usage, closed.cost = reply, usage, cost

    def fail(self, row, error):
        self.rows[row].error = error

    def set_aside(self, first):
        for row in self.rows:
            row.set_aside |= row.number >= first

    def _entry(self, number):
        return [row for row in self.rows if row.number == number and not row.set_aside]
