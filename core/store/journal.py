"""The call journal of one attempt. A request's row, and its claim on the job's caps, exist before it is sent."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable

from pydantic_core import to_json
from sqlalchemy import bindparam, select, update

from ..errors import StudioError
from ..llm.journal import CapReached, Charge
from ..llm.messages import Json, Usage
from ..text import count, tokens
from .database import Database
from .tables import calls, jobs

RESERVATION_POLL_SECONDS = 0.05
NO_PRICE = (
    "A cap on cost needs a price, and none is known for this model. "
    "Set one in Settings, or cap the calls or tokens instead."
)

_COUNTERS = ("calls", *Usage.model_fields, "cost", "priced", "unpriced", "guessed", "held_tokens", "held_cost")
_ACCOUNT = (
    select(jobs.c.max_calls, jobs.c.max_tokens, jobs.c.max_cost, *(jobs.c[name] for name in _COUNTERS))
    .where(jobs.c.id == bindparam("job"))
    .with_for_update()
)
_ADD = (
    update(jobs)
    .where(jobs.c.id == bindparam("job"))
    .values({name: jobs.c[name] + bindparam(f"more_{name}") for name in _COUNTERS})
)
_CHANGE = update(calls).where(calls.c.id == bindparam("call"))


class SqlJournal:
    def __init__(
        self,
        database: Database,
        job_id: str,
        attempt_id: int,
        lane: str,
        gate: Callable[[], None],
        is_new: bool = False,
    ) -> None:
        """`gate` raises `Halt` when the person wants no more calls."""
        self._db = database
        self._job_id = job_id
        self._place = {"job_id": job_id, "attempt_id": attempt_id, "lane": lane}
        self._mine = calls.c.attempt_id == attempt_id, calls.c.lane == lane
        self._gate = gate
        self._open: dict[int, tuple[Charge, Json]] = {}
        rows = [] if is_new else database.rows(select(calls.c.number, calls.c.state, calls.c.reply).where(*self._mine))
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
                if charge is None or self._reserve(charge):
                    row: int = self._db.insert(
                        calls, to_model=bool(charge), started=time.time(), **self._place, **entry
                    )
                    break
            await asyncio.sleep(RESERVATION_POLL_SECONDS)
        if charge:
            self._open[row] = charge, request
        return row

    def stream(self, row: int, partial: str) -> None:
        self._db.write(_CHANGE, {"call": row, "partial": partial})

    def close(self, row: int, reply: Json, usage: Usage | None = None, cost: float | None = None) -> None:
        changes = {"call": row, "state": "saved", "reply": reply, "partial": "", "ended": time.time()}
        with self._db.transaction():
            if row in self._open:
                charge, request = self._open.pop(row)
                counted = usage or Usage(prompt_tokens=_size(request), completion_tokens=_size(reply))
                if usage is None and charge.cost is not None:
                    cost = charge.cost * min(1, (counted.prompt_tokens + counted.completion_tokens) / charge.tokens)
                priced = {"priced": 1, "cost": cost} if cost is not None else {"unpriced": 1}
                self._add(**dict(counted), **priced, **_held(charge, -1), guessed=int(usage is None))
                changes |= {**dict(counted), "cost": cost}
            self._db.write(_CHANGE, changes)

    def fail(self, row: int, error: str) -> None:
        with self._db.transaction():
            if row in self._open:
                self._add(**_held(self._open.pop(row)[0], -1))
            self._db.write(
                _CHANGE, {"call": row, "state": "failed", "error": error.replace("\0", ""), "ended": time.time()}
            )

    def set_aside(self, first: int) -> None:
        useless = calls.c.number >= first, calls.c.state == "saved"
        self._db.write(update(calls).where(*self._mine, *useless).values(state="set aside"))

    def _reserve(self, charge: Charge) -> bool:
        """False if the request has to wait until those in flight give back what they do not use."""
        job = self._db.rows(_ACCOUNT, {"job": self._job_id})[0]
        if job.max_calls is not None and job.calls >= job.max_calls:
            raise CapReached(f"It has reached its cap of {count(job.max_calls, 'call')}.")
        if job.max_cost is not None and charge.cost is None:
            raise StudioError(NO_PRICE)
        most_tokens, most_cost = (
            job.prompt_tokens + job.completion_tokens + charge.tokens,
            job.cost + (charge.cost or 0),
        )
        if job.max_tokens is not None and most_tokens > job.max_tokens:
            raise CapReached(
                f"The next call could take it to {most_tokens:,} tokens, past its cap of {job.max_tokens:,}."
            )
        if job.max_cost is not None and most_cost > job.max_cost:
            raise CapReached(f"The next call could take it to ${most_cost:,.4f}, past its cap of ${job.max_cost:,.4f}.")
        crowded = job.max_tokens is not None and most_tokens + job.held_tokens > job.max_tokens
        crowded |= job.max_cost is not None and most_cost + job.held_cost > job.max_cost
        if crowded and job.held_tokens:
            return False
        self._add(calls=1, **_held(charge, 1))
        return True

    def _add(self, **amounts: float) -> None:
        self._db.write(_ADD, {"job": self._job_id, **{f"more_{name}": amounts.get(name, 0) for name in _COUNTERS}})


def _held(charge: Charge, sign: int) -> dict[str, float]:
    return {"held_tokens": sign * charge.tokens, "held_cost": sign * (charge.cost or 0)}


def _size(document: Json) -> int:
    return tokens(to_json(document).decode())
