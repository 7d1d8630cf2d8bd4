"""The call journal of one attempt, in SQL. A request is recorded and reserved against the caps before it is sent."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable

from sqlalchemy import bindparam, update

from ..llm.halts import CapReached
from ..llm.journal import Charge, SavedEntry, ToolRequest, reply_kind
from ..llm.measure import message_tokens
from ..llm.messages import Json, Reply, Request, Usage
from ..text.tokens import tokens
from .call_store import FULL_CALL_ROWS
from .caps import CapLedger, Grant
from .database import Database
from .exchanges import MessageLog, exchange_of
from .job_store import DROPPED, Job
from .sql_tables import calls

RESERVATION_POLL_SECONDS = 0.05

_IN_LANE = calls.c.attempt_id == bindparam("attempt"), calls.c.lane == bindparam("in_lane")
_ENTRIES = FULL_CALL_ROWS.where(*_IN_LANE)
_CHANGE = update(calls).where(calls.c.id == bindparam("call"))
_STREAM = _CHANGE.where(calls.c.state == "open")  # a new claim ends that state, so this needs no write guard


class SqlJournal:
    def __init__(
        self, database: Database, job: Job, attempt_id: int, lane: str, gate: Callable[[], None], is_new: bool = False
    ) -> None:
        """`gate` raises `Halt` when the user has asked for no more calls."""
        self._db = database
        self._ledger = CapLedger(database, job)
        self._ids = {"job_id": job.id, "attempt_id": attempt_id, "lane": lane}
        self._lane_params = {"attempt": attempt_id, "in_lane": lane}
        self._gate = gate
        self._open: dict[int, Grant] = {}
        self._partial: dict[int, str] = {}
        self._log = MessageLog()
        self._saved: dict[int, SavedEntry] = {}
        self._interrupted = Counter[int]()
        for row in [] if is_new else database.rows(_ENTRIES, self._lane_params):
            reply = exchange_of(row, self._log).reply
            if row.state == "saved" and reply is not None:
                self._saved[row.number] = SavedEntry(row.speaker, row.reply_kind, reply)
            self._interrupted[row.number] += row.state in ("open", "interrupted")

    def saved(self, number: int) -> SavedEntry | None:
        return self._saved.get(number)

    def interrupted(self, number: int) -> int:
        return self._interrupted[number]

    async def open(self, number: int, speaker: str, request: Request | ToolRequest, charge: Charge | None) -> int:
        if isinstance(request, ToolRequest):
            purpose, stored = f"Uses {request.tool}", request.arguments
        else:
            purpose, stored = request.purpose.label if charge else "", self._log.pack_request(request)
        entry = {"number": number, "speaker": speaker, "purpose": purpose, "reply_kind": reply_kind(request)}
        entry |= {"request": stored, "state": "open", "to_model": bool(charge)}
        while True:
            with self._db.transaction():
                self._gate()
                if (grant := charge and self._ledger.reserve(charge)) or charge is None:
                    if grant:
                        entry["request"] = stored | {"max_tokens": grant.charge.reply_tokens}
                    row: int = self._db.insert(calls, started=time.time(), **self._ids, **entry)
                    break
            await asyncio.sleep(RESERVATION_POLL_SECONDS)
        if isinstance(request, Request):
            self._log.note(request, stored)
        if grant:
            self._open[row] = grant
        return row

    def reply_limit(self, row: int) -> int:
        return self._open[row].charge.reply_tokens

    def stream(self, row: int, partial: str) -> None:
        self._partial[row] = partial
        self._db.write_unguarded(_STREAM, {"call": row, "partial": partial})

    def close(self, row: int, reply: Reply | Json, cost: float | None = None, is_usable: bool = True) -> None:
        stored = self._log.pack_reply(reply) if isinstance(reply, Reply) else reply
        changes = {
            "call": row,
            "state": "saved" if is_usable else "set aside",
            "reply": stored,
            "partial": "",
            "ended": time.time(),
        }
        self._partial.pop(row, None)
        truncating_cap = None
        with self._db.transaction():
            if isinstance(reply, Reply) and row in self._open:
                if reply.finish == "length" and (truncating_cap := self._open[row].if_cut_off):
                    changes["state"] = "set aside"
                changes |= self._settle(row, message_tokens(reply.message), reply.usage, cost)
            self._db.write(_CHANGE, changes)
        if isinstance(reply, Reply):
            self._log.add(reply.message)
        if truncating_cap:
            raise CapReached(truncating_cap)

    def reinstate(self, row: int) -> None:
        self._db.write(_CHANGE, {"call": row, "state": "saved"})

    def fail(self, row: int, error: str) -> None:
        """A partial reply is billed, so it counts against the caps."""
        self._end_without_reply(row, error, is_paid=bool(self._partial.get(row)))

    def drop(self, row: int) -> None:
        self._end_without_reply(row, DROPPED, is_paid=True)

    def set_aside(self, first: int) -> None:
        useless = calls.c.number >= first, calls.c.state == "saved"
        self._db.write(update(calls).where(*_IN_LANE, *useless).values(state="set aside"), self._lane_params)
        self._saved = {number: saved for number, saved in self._saved.items() if number < first}

    def _end_without_reply(self, row: int, error: str, is_paid: bool) -> None:
        changes, partial = {"call": row, "state": "failed", "error": error}, self._partial.pop(row, "")
        with self._db.transaction():
            if is_paid:
                changes |= self._settle(row, tokens(partial), None, None)
            else:
                self._ledger.release(self._open.pop(row).charge)
            self._db.write(_CHANGE, changes | {"ended": time.time()})

    def _settle(self, row: int, written: int, usage: Usage | None, cost: float | None) -> Json:
        """Returns the figures for the call's row. Without the endpoint's own, they are estimated."""
        charge = self._open.pop(row).charge
        estimate = charge.without_margin()
        counted = usage or Usage(prompt_tokens=estimate.prompt_tokens, completion_tokens=written)
        if usage is None and charge.cost is not None:
            cost = estimate.with_reply_of(min(written, charge.reply_tokens)).cost
        self._ledger.settle(charge, counted, cost, guessed=usage is None)
        return {**dict(counted), "cost": cost}
