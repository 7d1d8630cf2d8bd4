"""Attempts at steps and drafting stages, and their results. A step has at most one attempt that is not retired."""

import json
import time
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import ColumnElement, bindparam, exists, func, literal, or_, select, update

from .. import reserved
from ..errors import StudioError
from ..execution.memory.long_term import Finished, Result
from ..llm.halts import Halt, Question, Waiting
from ..llm.journal import TOOL_KIND
from ..llm.messages import Json
from .database import AnyRow, Database
from .sql_tables import attempts, calls, jobs

AttemptStatus = Literal["running", "paused", "waiting", "failed", "done", "retired"]

MAX_EARLIER_RESULTS = 4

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
    """For a reused step: the attempt that owns its calls, unless they have been moved to this one."""
    inputs: Json
    result: Json | None
    trace: Json | None
    question: Json | None
    """The last question that the attempt stopped at."""
    context: Json | None
    carried_over: list[Json] | None

    @property
    def journal_id(self) -> int:
        return self.origin_id or self.id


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
        """A step's attempts, oldest first, including retired ones."""
        query = select(attempts).where(attempts.c.job_id == job_id, attempts.c.step == step).order_by(attempts.c.id)
        return [_attempt(row) for row in self._db.rows(query)]

    def states(self, job_id: str) -> dict[str, AttemptState]:
        return {row.step: AttemptState(*row) for row in self._db.rows(_STATES, {"job": job_id})}

    def finished(self, job_id: str, *chosen: ColumnElement[bool], retired: bool = False) -> dict[str, Finished]:
        """The valid results by step or, with `retired`, each step's latest retired result."""
        query = select(attempts.c.step, attempts.c.inputs, attempts.c.setup, attempts.c.result).order_by(attempts.c.id)
        rows = self._db.rows(query.where(*with_results(job_id, retired), *chosen))
        return {row.step: Finished(hashes=row.inputs, setup=row.setup, result=row.result) for row in rows}

    def latest_results(self, jobs: Collection[str], step: str) -> list[Result]:
        chosen = attempts.c.job_id.in_(jobs), attempts.c.step == step, attempts.c.result.is_not(None)
        query = select(attempts.c.result).where(*chosen).order_by(attempts.c.id.desc()).limit(MAX_EARLIER_RESULTS)
        return [Result.model_validate(row.result) for row in self._db.rows(query)]

    def questions(self, job_id: str) -> list[Question]:
        query = select(attempts.c.question).where(attempts.c.job_id == job_id, attempts.c.status == "waiting")
        return [Question.model_validate(row.question) for row in self._db.rows(query.order_by(attempts.c.id))]

    def add(self, job_id: str, step: str, inputs: object, **more: object) -> int:
        values = {"job_id": job_id, "step": step, "inputs": inputs, **more}
        return int(self._db.insert(attempts, status="running", started=time.time(), **values))

    def stage_attempt_id(self, job_id: str, stage: reserved.Stage) -> int:
        """The id of the job's attempt at this stage, which is created if there is none."""
        earlier = self.current(job_id, stage)
        return earlier.id if earlier else self.add(job_id, stage, {})

    def change(self, id_: int, **values: object) -> None:
        self._db.write(_CHANGE, {"attempt": id_, **values})

    def finish(self, id_: int, result: object, **more: object) -> None:
        self.change(id_, status="done", result=result, ended=time.time(), **more)

    def stop(self, id_: int, cause: Halt | StudioError) -> None:
        if isinstance(cause, Waiting):
            changes: Json = {"status": "waiting", "question": cause.question}
        elif isinstance(cause, Halt):
            changes = {"status": "paused"}
        else:  # the user may correct the model's profile, so the next try recomputes its budgets
            changes = {"status": "failed", "error": str(cause), "context": None}
        self.change(id_, ended=time.time(), **changes)

    def retire(self, job_id: str, steps: Collection[str]) -> None:
        if steps:
            chosen = attempts.c.job_id == job_id, attempts.c.step.in_(steps)
            self._db.write(update(attempts).where(*chosen).values(status="retired"))

    def with_saved_work(self, job_id: str) -> set[str]:
        """The unfinished steps that would lose saved work if they restarted."""
        saved = exists().where(calls.c.attempt_id == attempts.c.id, calls.c.state == "saved")
        query = select(attempts.c.step).where(*_unfinished(job_id), saved | attempts.c.carried_over.is_not(None))
        return {row.step for row in self._db.rows(query)}

    def reset_budgets(self, job_id: str) -> None:
        """Makes the unfinished attempts recompute their budgets when they resume."""
        self._db.write(update(attempts).where(*_unfinished(job_id)).values(context=None))

    def copy_results(self, job_id: str, earlier_job: str, steps: Collection[str]) -> None:
        self._copy(job_id, *with_results(earlier_job), attempts.c.step.in_(steps))

    def keys_with_results(self, jobs: Collection[str], steps: Collection[str], setup: str) -> set[str]:
        chosen = attempts.c.job_id.in_(jobs), attempts.c.step.in_(steps), attempts.c.result.is_not(None)
        return {row.key for row in self._db.rows(select(attempts.c.key).where(*chosen, _is_valid_under(setup)))}

    def restore(self, job_id: str, sources: Collection[str], step: str, key: str, setup: str = "") -> Finished | None:
        """Reinstates the latest result with this key from the `sources` jobs, even a retired one."""
        same = [attempts.c.job_id.in_(sources), attempts.c.step == step, attempts.c.key == key]
        same += [_is_valid_under(setup)] if setup else []
        query = select(attempts.c.id, attempts.c.job_id).where(*same, attempts.c.result.is_not(None))
        if (found := self._db.row(query.order_by(attempts.c.id.desc()).limit(1))) is None:
            return None
        self.retire(job_id, [step])
        if found.job_id == job_id:
            self._db.write(update(attempts).where(attempts.c.id == found.id).values(status="done"))
        else:
            self._copy(job_id, attempts.c.id == found.id)
        return self.finished(job_id, attempts.c.step == step)[step]

    def transfer_reused_calls(self, job_id: str) -> None:
        """Before a run is deleted, moves the calls of each reused result to the first run that reused it."""
        origin = attempts.alias()
        query = select(attempts.c.origin_id, attempts.c.id, attempts.c.job_id).order_by(attempts.c.id.desc())
        copies = self._db.rows(
            query.where(attempts.c.origin_id.in_(select(origin.c.id).where(origin.c.job_id == job_id)))
        )
        for origin_id, new_owner in {copy.origin_id: copy for copy in copies}.items():
            moved = {"attempt_id": new_owner.id, "job_id": new_owner.job_id}
            self._db.write(update(calls).where(calls.c.attempt_id == origin_id).values(moved))
            others = attempts.c.origin_id == origin_id, attempts.c.id != new_owner.id
            self._db.write(update(attempts).where(*others).values(origin_id=new_owner.id))

    def _copy(self, job_id: str, *chosen: ColumnElement[bool]) -> None:
        copied = ("step", "key", "setup", "verdict", "inputs", "result", "trace", "carried_over")
        now = literal(time.time())
        source = select(
            *(attempts.c[name] for name in copied),
            *(literal(job_id), func.coalesce(attempts.c.origin_id, attempts.c.id), literal(True), now, now),
            literal("done"),
        ).where(*chosen)
        names = [*copied, "job_id", "origin_id", "reused", "started", "ended", "status"]
        self._db.write(attempts.insert().from_select(names, source))


def with_results(job_id: str, retired: bool = False) -> tuple[ColumnElement[bool], ...]:
    status = "retired" if retired else "done"
    return attempts.c.job_id == job_id, attempts.c.status == status, attempts.c.result.is_not(None), _OF_STEPS


def _is_valid_under(setup: str) -> ColumnElement[bool]:
    return (attempts.c.setup == setup) | (attempts.c.verdict == "edited")


def _unfinished(job_id: str) -> tuple[ColumnElement[bool], ...]:
    return attempts.c.job_id == job_id, attempts.c.status.not_in(("done", "retired")), _OF_STEPS


def _attempt(row: AnyRow) -> AttemptRow:
    return AttemptRow(**{name: getattr(row, name) for name in AttemptRow.__dataclass_fields__})


class ResultStore:
    """Reads selected results of a run, so that a page's cost depends on what it shows and not on the run's size."""

    def __init__(self, database: Database) -> None:
        self._db = database
        self._read = AttemptStore(database).finished

    def of_steps(self, job_id: str, steps: Collection[str], retired: bool = False) -> dict[str, Finished]:
        """The valid results of these steps or, with `retired`, their latest retired results."""
        return self._read(job_id, attempts.c.step.in_(steps), retired=retired) if steps else {}

    def with_file_writers(self, job_id: str, steps: Collection[str]) -> dict[str, Finished]:
        """The results of these steps, and of all that wrote or deleted a file, from which a step's folder is built."""
        return self._read(job_id, attempts.c.step.in_(steps) | (self._db.field(attempts.c.result, "written") != "{}"))

    def with_warnings(self, job_id: str) -> dict[str, Finished]:
        """The results that cause a warning, or that have checks or criteria."""
        checked = (self._db.field(attempts.c.result, name) != "[]" for name in ("checks", "rechecks", "criteria"))
        return self._read(job_id, or_(self._has_warning(), *checked))

    def of_traces(self, job_id: str, steps: Collection[str], name: str) -> dict[str, Any]:
        """One field of the trace of each of these steps that has begun."""
        chosen = attempts.c.job_id == job_id, attempts.c.step.in_(steps), attempts.c.status != "retired"
        rows = self._db.rows(select(attempts.c.step, self._db.field(attempts.c.trace, name)).where(*chosen))
        return {step: value for step, text in rows if text and (value := json.loads(text))}

    def refused_tools(self, parent_id: str) -> dict[str, list[str]]:
        """For each run of an evaluation, the tools that it called and that did not run for want of an approval."""
        not_run = self._db.field(calls.c.reply, "ran").in_(("false", "0"))  # PostgreSQL, SQLite
        runs = select(jobs.c.id).where(jobs.c.parent_id == parent_id)
        query = select(calls.c.job_id, calls.c.reply_kind).where(calls.c.job_id.in_(runs), ~calls.c.to_model, not_run)
        refused: dict[str, list[str]] = {}
        for run_id, kind in self._db.rows(query.distinct().order_by(calls.c.reply_kind)):
            refused.setdefault(run_id, []).append(kind.removeprefix(TOOL_KIND))
        return refused

    def steps_with_results(self, job_id: str, retired: bool = False) -> set[str]:
        return {row.step for row in self._db.rows(select(attempts.c.step).where(*with_results(job_id, retired)))}

    def _has_warning(self) -> ColumnElement[bool]:
        result = attempts.c.result
        yes = ("true", "1")  # PostgreSQL, SQLite
        marked = (self._db.field(result, name).in_(yes) for name in ("plan_change_failed", "out_of_tool_turns"))
        listed = (self._db.field(result, name) != "[]" for name in ("flags", "partly_read", "condensed"))
        return or_(attempts.c.verdict.in_(("unverified", "left_out")), *marked, *listed)
