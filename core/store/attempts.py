"""Attempts at steps and at stages of drafting. A step has at most one that is not retired."""

import time
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import ColumnElement, bindparam, func, literal, select, update

from .. import reserved
from ..errors import StudioError
from ..execution.records import Finished
from ..llm.halts import Halt, Question, Waiting
from ..llm.messages import Json
from .database import AnyRow, Database
from .tables import attempts

AttemptStatus = Literal["running", "paused", "waiting", "failed", "done", "retired"]

_CURRENT = select(attempts).where(
    attempts.c.job_id == bindparam("job"), attempts.c.step == bindparam("of"), attempts.c.status != "retired"
)
_CHANGE = update(attempts).where(attempts.c.id == bindparam("attempt"), attempts.c.status != "retired")
_OF_STEPS = ~attempts.c.step.startswith(reserved.PREFIX)


@dataclass(frozen=True)
class AttemptState:
    """An attempt without its texts, light enough to poll a thousand of."""

    id: int
    step: str
    status: AttemptStatus
    key: str
    setup: str
    verdict: str
    error: str
    reused: bool
    started: float
    ended: float | None


@dataclass(frozen=True)
class AttemptRow(AttemptState):
    origin_id: int | None
    """For a step that was taken over: the attempt that did it, unless its run was deleted."""
    inputs: Json
    result: Json | None
    trace: Json | None
    question: Json | None
    """The last one that it stopped at."""
    context: Json | None
    carried_over: list[Json] | None


_STATES = select(*(attempts.c[name] for name in AttemptState.__dataclass_fields__)).where(
    attempts.c.job_id == bindparam("job"), attempts.c.status != "retired", _OF_STEPS
)


class AttemptStore:
    def __init__(self, database: Database) -> None:
        self._db = database

    def current(self, job_id: str, step: str) -> AttemptRow | None:
        row = self._db.row(_CURRENT, {"job": job_id, "of": step})
        return _attempt(row) if row else None

    def of_step(self, job_id: str, step: str) -> list[AttemptRow]:
        """Oldest first, the retired ones too."""
        query = select(attempts).where(attempts.c.job_id == job_id, attempts.c.step == step).order_by(attempts.c.id)
        return [_attempt(row) for row in self._db.rows(query)]

    def states(self, job_id: str) -> dict[str, AttemptState]:
        return {row.step: AttemptState(*row) for row in self._db.rows(_STATES, {"job": job_id})}

    def finished(self, job_id: str, *chosen: ColumnElement[bool], retired: bool = False) -> dict[str, Finished]:
        """The results that hold, or each step's latest one that does not."""
        query = select(attempts.c.step, attempts.c.inputs, attempts.c.setup, attempts.c.result).order_by(attempts.c.id)
        rows = self._db.rows(query.where(*with_results(job_id, retired), *chosen))
        return {row.step: Finished(hashes=row.inputs, setup=row.setup, result=row.result) for row in rows}

    def questions(self, job_id: str) -> list[Question]:
        query = select(attempts.c.question).where(attempts.c.job_id == job_id, attempts.c.status == "waiting")
        return [Question.model_validate(row.question) for row in self._db.rows(query.order_by(attempts.c.id))]

    def add(self, job_id: str, step: str, inputs: object, **more: object) -> int:
        values = {"job_id": job_id, "step": step, "inputs": inputs, **more}
        return int(self._db.insert(attempts, status="running", started=time.time(), **values))

    def change(self, id_: int, **values: object) -> None:
        self._db.write(_CHANGE, {"attempt": id_, **values})

    def finish(self, id_: int, result: object, **more: object) -> None:
        self.change(id_, status="done", result=result, ended=time.time(), **more)

    def stop(self, id_: int, cause: Halt | StudioError) -> None:
        if isinstance(cause, Waiting):
            changes: Json = {"status": "waiting", "question": cause.question}
        elif isinstance(cause, Halt):
            changes = {"status": "paused"}
        else:  # the remedy may be to correct the model's profile, so the next try works out its budgets anew
            changes = {"status": "failed", "error": str(cause), "context": None}
        self.change(id_, ended=time.time(), **changes)

    def retire(self, job_id: str, steps: Collection[str]) -> None:
        if steps:
            chosen = attempts.c.job_id == job_id, attempts.c.step.in_(steps)
            self._db.write(update(attempts).where(*chosen).values(status="retired"))

    def take_over(self, job_id: str, earlier_job: str, steps: Collection[str]) -> None:
        copied = ("step", "status", "key", "setup", "verdict", "inputs", "result", "trace")
        now = literal(time.time())
        source = select(
            *(attempts.c[name] for name in copied),
            *(literal(job_id), func.coalesce(attempts.c.origin_id, attempts.c.id), literal(True), now, now),
        ).where(*with_results(earlier_job), attempts.c.step.in_(steps))
        names = [*copied, "job_id", "origin_id", "reused", "started", "ended"]
        self._db.write(attempts.insert().from_select(names, source))


def with_results(job_id: str, retired: bool = False) -> tuple[ColumnElement[bool], ...]:
    status = "retired" if retired else "done"
    return attempts.c.job_id == job_id, attempts.c.status == status, attempts.c.result.is_not(None), _OF_STEPS


def _attempt(row: AnyRow) -> AttemptRow:
    return AttemptRow(**{name: getattr(row, name) for name in AttemptRow.__dataclass_fields__})
