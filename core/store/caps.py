"""Enforces spending caps: a job's own, its parent job's, and its owner's monthly allowance."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

from sqlalchemy import bindparam, func, select, update

from ..errors import StudioError
from ..llm.halts import CapHit, CapReached, PauseCause, PauseReason
from ..llm.journal import Charge
from ..llm.messages import Usage
from .database import Database
from .job_store import Caps, Job
from .sql_tables import jobs, people, spending

EVERYONE = "*"
# With fewer tokens than this left under a cap, a reply would most likely be truncated, and paid for in vain.
MIN_CAPPED_REPLY_TOKENS = 500

_COUNTERS = ("calls", *Usage.model_fields, "cost", "priced", "unpriced", "guessed", "held_tokens", "held_cost")
_BALANCE = select(jobs.c.max_calls, jobs.c.max_tokens, jobs.c.max_cost, *(jobs.c[name] for name in _COUNTERS)).where(
    jobs.c.id == bindparam("job")
)
_ADD = (
    update(jobs)
    .where(jobs.c.id == bindparam("job"))
    .values({name: jobs.c[name] + bindparam(f"more_{name}") for name in _COUNTERS})
)


@dataclass(frozen=True)
class Grant:
    """What a request may use."""

    charge: Charge
    if_cut_off: PauseCause | None = None
    """Set where a cap has lowered the limit on its reply."""


@dataclass(frozen=True)
class CapBalance:
    """Caps, what was spent against them, and what the requests in flight may yet spend."""

    max_calls: int | None
    max_tokens: int | None
    max_cost: float | None
    calls: int
    tokens: int
    cost: float
    held_tokens: int
    held_cost: float
    reason: PauseReason
    """Why the job pauses when one of these caps is reached."""

    def grants(self, charge: Charge) -> Iterator[Grant]:
        """Yields a reduced grant for each cap that the full charge would exceed. Raises if too little is left."""
        if self.max_calls is not None and self.calls >= self.max_calls:
            cap = CapHit(unit="calls", limit=self.max_calls, needed=self.calls + 1, spent=self.calls)
            raise CapReached(PauseCause(reason=self.reason, cap=cap))
        if self.max_cost is not None and (charge.cost is None or charge.prompt_cost is None):
            raise StudioError(no_price_for("this model"))
        amounts = (
            ("tokens", self.max_tokens, self.tokens, charge.prompt_tokens, charge.tokens),
            ("cost", self.max_cost, self.cost, charge.prompt_cost or 0, charge.cost or 0),
        )
        for unit, limit, spent, prompt, total in amounts:
            if limit is not None and spent + total > limit:
                left = limit - spent - prompt
                reply_tokens = int(charge.reply_tokens * left / (total - prompt)) if left > 0 else 0
                is_enough = reply_tokens >= MIN_CAPPED_REPLY_TOKENS
                cap = CapHit(unit=unit, limit=limit, needed=spent + total, spent=spent, cut_off=is_enough)
                if not is_enough:
                    raise CapReached(PauseCause(reason=self.reason, cap=cap))
                yield Grant(charge.with_reply_of(reply_tokens), PauseCause(reason=self.reason, cap=cap))

    def must_wait(self, charge: Charge) -> bool:
        """Whether the request must wait for those in flight to release their unused reservations."""
        tokens, cost = self.tokens + self.held_tokens + charge.tokens, self.cost + self.held_cost + (charge.cost or 0)
        exceeds_cap = self.max_tokens is not None and tokens > self.max_tokens
        exceeds_cap |= self.max_cost is not None and cost > self.max_cost
        return exceeds_cap and self.held_tokens > 0


class CapLedger:
    """Reserves and settles a job's spending against its caps. Call its methods inside a transaction."""

    def __init__(self, database: Database, job: Job) -> None:
        self._db = database
        self._job = job

    def reserve(self, charge: Charge) -> Grant | None:
        """Counts a request and reserves its maximum use. None if it has to wait. May raise `CapReached`."""
        job = self._job
        balances = [self._job_balance(job.id, PauseReason.OWN_CAP)]
        if job.parent_id:
            balances.append(
                self._with_reservations(
                    self._job_balance(job.parent_id, PauseReason.EVALUATION_CAP), parent_id=job.parent_id
                )
            )
        if job.owner:
            balances.append(self._with_reservations(self._owner_balance(), owner=job.owner))
        lowered = [grant for balance in balances for grant in balance.grants(charge)]
        grant = min(lowered, key=lambda one: one.charge.reply_tokens, default=Grant(charge))
        if any(balance.must_wait(grant.charge) for balance in balances):
            return None
        self._add(grant.charge, 1, calls=1)
        return grant

    def release(self, charge: Charge) -> None:
        self._add(charge, -1)

    def settle(self, charge: Charge, usage: Usage, cost: float | None, guessed: bool) -> None:
        priced = {"unpriced": 1} if cost is None else {"priced": 1, "cost": cost}
        self._add(charge, -1, **dict(usage), **priced, guessed=int(guessed))
        if owner := self._job.owner:  # stored apart from the jobs, so that deleting a run refunds nothing
            tokens, spent = spent_by(self._db, owner)
            tokens, spent = tokens + usage.prompt_tokens + usage.completion_tokens, spent + (cost or 0)
            self._db.upsert(spending, ["tokens", "cost"], owner=owner, month=_month(), tokens=tokens, cost=spent)

    def _add(self, charge: Charge, sign: int, **amounts: float) -> None:
        more = {f"more_{name}": amounts.get(name, 0) for name in _COUNTERS}
        held = {"more_held_tokens": sign * charge.tokens, "more_held_cost": sign * (charge.cost or 0)}
        self._db.write(_ADD, {"job": self._job.id, **more, **held})
        if self._job.parent_id:
            self._db.write(_ADD, {"job": self._job.parent_id, **more})

    def _with_reservations(self, balance: CapBalance, **which: str) -> CapBalance:
        """Adds running jobs' reservations. Summed each time, since a running total would keep a killed job's share."""
        if balance.max_tokens is None and balance.max_cost is None:
            return balance
        sums = (func.coalesce(func.sum(column), 0) for column in (jobs.c.held_tokens, jobs.c.held_cost))
        tokens, cost = self._db.rows(select(*sums).select_from(jobs).filter_by(status="running", **which))[0]
        return replace(balance, held_tokens=int(tokens), held_cost=cost)

    def _job_balance(self, job_id: str, reason: PauseReason) -> CapBalance:
        row = self._db.rows(_BALANCE, {"job": job_id})[0]
        spent = row.calls, row.prompt_tokens + row.completion_tokens, row.cost
        held = row.held_tokens, row.held_cost
        return CapBalance(row.max_calls, row.max_tokens, row.max_cost, *spent, *held, reason)

    def _owner_balance(self) -> CapBalance:
        owner = self._job.owner
        caps, spent = allowance_of(self._db, owner), spent_by(self._db, owner)
        return CapBalance(None, caps.tokens, caps.cost, 0, *spent, 0, 0, PauseReason.ALLOWANCE)


def allowance_of(database: Database, person: str) -> Caps:
    """The user's monthly caps. Each falls back on the cap for everyone."""
    rows = database.rows(select(people).where(people.c.name.in_((person, EVERYONE))).order_by(people.c.name != person))
    return Caps(
        tokens=next((row.max_tokens for row in rows if row.max_tokens is not None), None),
        cost=next((row.max_cost for row in rows if row.max_cost is not None), None),
    )


def spent_by(database: Database, person: str) -> tuple[int, float]:
    """Tokens and dollars in this calendar month."""
    row = database.row(select(spending).where(spending.c.owner == person, spending.c.month == _month()))
    return (row.tokens, row.cost) if row else (0, 0)


def _month() -> str:
    return time.strftime("%Y-%m", time.gmtime())


def no_price_for(model: str) -> str:
    return (
        f"A cap on cost needs a price, and none is known for {model}. "
        "Set one in Settings, or cap the calls or tokens instead."
    )
