"""Records the files that commands write, so that a later command can tell them from the user's own."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import select

from .blobs import hash_of
from .database import Database
from .job_kinds import JobKind
from .sql_tables import jobs, written_files


class WrittenFile(NamedTuple):
    hash: str
    finished_rows: Sequence[str]
    """For a table: a fingerprint of each row that has a result."""


class WrittenFileStore:
    """A record is deleted with its job. The file is then the only copy, and counts as the user's."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def find(self, file: Path, ignoring: Collection[JobKind]) -> WrittenFile | None:
        wanted = written_files.c.path_hash == _path_hash(file), jobs.c.kind.not_in(ignoring)
        row = self._db.row(select(written_files).join(jobs).where(*wanted))
        return WrittenFile(row.hash, row.finished_rows) if row else None

    def save(self, file: Path, job_id: str, written: WrittenFile) -> None:
        values = {"job_id": job_id, **written._asdict()}
        self._db.upsert(written_files, list(values), path_hash=_path_hash(file), **values)


def _path_hash(file: Path) -> str:
    return hash_of(os.fsencode(file))
