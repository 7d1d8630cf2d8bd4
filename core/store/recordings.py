"""Recorded runs. A recording is a database with one run in it, so it stays readable through the usual migrations."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sqlalchemy import Table, select

from .database import Database, sqlite_url
from .design_store import new_id
from .migrations import upgrade
from .sql_tables import attempts, blobs, calls, commands, designs, jobs, versions

Rows = dict[Table, list[dict[str, Any]]]


def read_recording(data: bytes) -> Rows:
    with TemporaryDirectory() as folder:
        (file := Path(folder) / "recording.db").write_bytes(data)
        upgrade(database := Database(sqlite_url(file)), Path(folder))
        rows = {
            table: [row._asdict() for row in database.rows(select(table).order_by(*table.primary_key))]
            for table in (designs, versions, jobs, commands, attempts, calls, blobs)
        }
        database.engine.dispose()
    return rows


def add_recorded_run(database: Database, rows: Rows, run_id: str, owner: str, title: str) -> None:
    """Call it in a transaction. Its calls count towards nobody's monthly spending."""
    (run,), design_id = rows[jobs], new_id()
    (design,) = (row for row in rows[designs] if row["id"] == run["design_id"])

    def add(table: Table, row: dict[str, Any], **changes: object) -> Any:
        return database.insert(table, **{name: value for name, value in row.items() if name != "id"} | changes)

    for row in rows[blobs]:
        database.upsert(blobs, ["hash"], **row)
    add(designs, design, id=design_id, owner=owner, title=title)
    for row in (row for row in rows[versions] if row["design_id"] == design["id"]):
        add(versions, row, design_id=design_id)
    own = {"id": run_id, "owner": owner, "title": title, "design_id": design_id, "source_id": None}
    add(jobs, run, **own, spec=run["spec"] | {"is_recorded": True})
    for row in rows[commands]:
        add(commands, row, job_id=run_id)
    attempt_ids = {row["id"]: add(attempts, row, job_id=run_id) for row in rows[attempts]}
    for row in rows[calls]:
        add(calls, row, job_id=run_id, attempt_id=attempt_ids[row["attempt_id"]])
