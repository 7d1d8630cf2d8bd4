"""Reading a few of a run's results, so that a page costs what it shows and not what the run holds."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, select

from ..execution.records import Finished
from .database import Database
from .tables import attempts


class ResultStore:
    def __init__(self, database: Database) -> None:
        self._db = database

    def of_steps(self, job_id: str, steps: Collection[str], retired: bool = False) -> dict[str, Finished]:
        """The results that hold, or each step's latest one that does not."""
        return self._read(job_id, attempts.c.step.in_(steps), retired) if steps else {}

    def with_writers(self, job_id: str, steps: Collection[str]) -> dict[str, Finished]:
        """Of these steps, and of all that wrote or deleted a file: a step's folder is made of those."""
        return self._read(job_id, attempts.c.step.in_(steps) | (self._db.field(attempts.c.result, "written") != "{}"))

    def doubtful(self, job_id: str) -> dict[str, Finished]:
        """Those that are unverified or flagged."""
        flagged = self._db.field(attempts.c.result, "flags") != "[]"
        return self._read(job_id, (attempts.c.verdict == "unverified") | flagged)

    def steps_with_one(self, job_id: str, retired: bool = False) -> set[str]:
        return {row.step for row in self._db.rows(select(attempts.c.step).where(*_results(job_id, retired)))}

    def _read(self, job_id: str, chosen: ColumnElement[bool], retired: bool = False) -> dict[str, Finished]:
        query = select(attempts.c.step, attempts.c.inputs, attempts.c.engine, attempts.c.result).order_by(attempts.c.id)
        rows = self._db.rows(query.where(*_results(job_id, retired), chosen))
        return {row.step: Finished(sources=row.inputs, engine=row.engine, result=row.result) for row in rows}


def _results(job_id: str, retired: bool) -> tuple[ColumnElement[bool], ...]:
    status = attempts.c.status == ("retired" if retired else "done")
    return attempts.c.job_id == job_id, status, attempts.c.result.is_not(None), ~attempts.c.step.startswith("@")
