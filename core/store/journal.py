"""The call journal of one attempt. A request's row, and its claim on the job's caps, exist before it is sent."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable

from pydantic_core import to_json
from sqlalchemy import bindparam, select, update

from ..llm.journal import Charge
from ..llm.messages import Json, Usage
from ..text import tokens
from .budget import Budget
from .database import Database
from .jobs import Job
from .tables import calls

RESERVATION_POLL_SECONDS = 0.05

_MINE = calls.c.attempt_id == bindparam("attempt"), calls.c.lane == bindparam("in_lane")
_ENTRIES = select(calls.c.number, calls.c.state, calls.c.reply).where(*_MINE)
_CHANGE = update(calls).where(calls.c.id == bindparam("call"))
_STREAM = _CHANGE.where(calls.c.state == "open")  # a new claim ends that state, so this needs no fence


class SqlJournal:
    def __init__(
        self, database: Database, job: Job, attempt_id: int, lane: str, gate: Callable[[], None], is_new: bool = False
    ) -> None:
        """`gate` raises `Halt` when the person wants no more calls."""
        self._db = database
        self._budget = Budget(database, job)
        self._place = {"job_id": job.id, "attempt_id": attempt_id, "lane": lane}
        self._mine = {"attempt": attempt_id, "in_lane": lane}
        self._gate = gate
        self._open: dict[int, tuple[Charge, Json]] = {}
        self._partial: dict[int, str] = {}
        rows = [] if is_new else database.rows(_ENTRIES, self._mine)
        self._saved: dict[int, Json] = {row.number: row.reply for row in rows if row.state == "saved"}
        self._interrupted = Counter(row.number for row in rows if row.state in ("open", "interrupted"))

    def saved(self, number: int) -> Json | None:
        return self._saved.get(number)

    def interrupted(self, number: int) -> int:
        return self._interrupted[number]

    async def open(self, number: int, speaker: str, purpose: str, request: Json, charge: Charge | None) -> int:
        entry = {"number": number, "speaker": speaker, "purpose": purpose, "request": request, "state": "open"}
        while True:
            with self._db.transaction():
                self._gate()
                if charge is None or self._budget.reserve(charge):
                    row: int = self._db.insert(
                        calls, to_model=bool(charge), started=time.time(), **self._place, **entry
                    )
                    break
            await asyncio.sleep(RESERVATION_POLL_SECONDS)
        if charge:
            self._open[row] = charge, request
        return row

    def stream(self, row: int, partial: str) -> None:
        self._partial[row] = partial
        self._db.jot(_STREAM, {"call": row, "partial": partial})

    def close(self, row: int, reply: Json, usage: Usage | None = None, cost: float | None = None) -> None:
        changes = {"call": row, "state": "saved", "reply": reply, "partial": "", "ended": time.time()}
        self._partial.pop(row, None)
        with self._db.transaction():
            self._db.write(_CHANGE, changes | self._settle(row, reply, usage, cost))

    def fail(self, row: int, error: str) -> None:
        """A reply that had begun is paid for, so what there is of it counts against the caps."""
        changes = {"call": row, "state": "failed", "error": error, "ended": time.time()}
        with self._db.transaction():
            if partial := self._partial.pop(row, ""):
                changes |= self._settle(row, partial, None, None)
            elif row in self._open:
                self._budget.release(self._open.pop(row)[0])
            self._db.write(_CHANGE, changes)

    def set_aside(self, first: int) -> None:
        useless = calls.c.number >= first, calls.c.state == "saved"
        self._db.write(update(calls).where(*_MINE, *useless).values(state="set aside"), self._mine)

    def _settle(self, row: int, reply: Json | str, usage: Usage | None, cost: float | None) -> Json:
        """Returns the figures for the call's row. Without the endpoint's own, they are estimated."""
        if row not in self._open:
            return {}
        charge, request = self._open.pop(row)
        counted = usage or Usage(prompt_tokens=_size(request), completion_tokens=_size(reply))
        if usage is None and charge.cost is not None:
            cost = charge.cost * min(1, (counted.prompt_tokens + counted.completion_tokens) / charge.tokens)
        self._budget.settle(charge, counted, cost, guessed=usage is None)
        return {**dict(counted), "cost": cost}


def _size(document: Json | str) -> int:
    return tokens(to_json(document).decode())
