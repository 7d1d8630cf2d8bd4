"""Reading a few of a run's results, so that a page costs what it shows and not what the run holds."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, or_, select

from ..execution.memory.long_term import Finished
from ..llm.journal import TOOL_KIND
from .attempts import AttemptStore, with_results
from .database import Database
from .tables import attempts, calls, jobs


class ResultStore:
    def __init__(self, database: Database) -> None:
        self._db = database
        self._read = AttemptStore(database).finished

    def of_steps(self, job_id: str, steps: Collection[str], retired: bool = False) -> dict[str, Finished]:
        """The results that hold, or each step's latest one that does not."""
        return self._read(job_id, attempts.c.step.in_(steps), retired=retired) if steps else {}

    def with_writers(self, job_id: str, steps: Collection[str]) -> dict[str, Finished]:
        """Of these steps, and of all that wrote or deleted a file: a step's folder is made of those."""
        return self._read(job_id, attempts.c.step.in_(steps) | (self._db.field(attempts.c.result, "written") != "{}"))

    def doubtful(self, job_id: str) -> dict[str, Finished]:
        """Those that give rise to a warning, or that have checks."""
        checked = (self._db.field(attempts.c.result, name) != "[]" for name in ("checks", "rechecks"))
        return self._read(job_id, or_(self._warns(), *checked))

    def refused_tools(self, parent_id: str) -> dict[str, list[str]]:
        """For each run of an evaluation, the tools that it called and that did not run for want of an approval."""
        not_run = self._db.field(calls.c.reply, "ran").in_(("false", "0"))  # PostgreSQL, SQLite
        runs = select(jobs.c.id).where(jobs.c.parent_id == parent_id)
        query = select(calls.c.job_id, calls.c.reply_kind).where(calls.c.job_id.in_(runs), ~calls.c.to_model, not_run)
        refused: dict[str, list[str]] = {}
        for run_id, kind in self._db.rows(query.distinct().order_by(calls.c.reply_kind)):
            refused.setdefault(run_id, []).append(kind.removeprefix(TOOL_KIND))
        return refused

    def steps_with_one(self, job_id: str, retired: bool = False) -> set[str]:
        return {row.step for row in self._db.rows(select(attempts.c.step).where(*with_results(job_id, retired)))}

    def _warns(self) -> ColumnElement[bool]:
        result = attempts.c.result
        yes = ("true", "1")  # PostgreSQL, SQLite
        marked = (self._db.field(result, name).in_(yes) for name in ("plan_change_failed", "out_of_tool_turns"))
        listed = (self._db.field(result, name) != "[]" for name in ("flags", "partly_read", "condensed"))
        return or_(attempts.c.verdict.in_(("unverified", "left_out")), *marked, *listed)
