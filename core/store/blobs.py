"""Attachments and files, each stored once under its hash."""

import hashlib
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Text, cast, delete, func, select, update

from ..reserved import Stage
from .database import Database, StorageError
from .tables import attempts, blobs, calls, commands, saved_cases, versions

# A blob is stored a moment before anything refers to it.
GRACE_SECONDS = 3600
HASH = re.compile(r"\b[0-9a-f]{64}\b")


class BlobStore:
    def __init__(self, database: Database) -> None:
        self._db = database

    def put(self, data: bytes) -> str:
        blob = hashlib.sha256(data).hexdigest()
        self._db.upsert(blobs, ["stored"], hash=blob, stored=time.time(), data=data)
        return blob

    def get(self, blob: str) -> bytes:
        row = self._db.row(select(blobs.c.data).where(blobs.c.hash == blob))
        if row is None:
            raise StorageError("A file is missing from the database. Attach it again, or redo the step that wrote it.")
        return bytes(row.data)

    def size(self, blob: str) -> int:
        row = self._db.row(select(func.length(blobs.c.data)).where(blobs.c.hash == blob))
        return int(row[0]) if row else 0

    @contextmanager
    def sweeping(self, last_changed: float) -> Iterator[None]:
        """For deleting something. What only it used goes too, however new, unless it was stored again since then."""
        is_new = blobs.c.stored.between(time.time() - GRACE_SECONDS, last_changed)
        if new := {row.hash for row in self._db.rows(select(blobs.c.hash).where(is_new))}:
            for blob in new & self._used():
                self._db.write(update(blobs).where(blobs.c.hash == blob, is_new).values(stored=0))
        yield
        self.sweep()

    def sweep(self) -> None:
        """Delete what no design, run or case refers to any more."""
        old = blobs.c.stored < time.time() - GRACE_SECONDS
        unused = {row.hash for row in self._db.rows(select(blobs.c.hash).where(old))}
        for blob in unused - self._used() if unused else ():
            self._db.write(delete(blobs).where(blobs.c.hash == blob, old))
        self._db.shrink()

    def _used(self) -> set[str]:
        queries = (
            select(self._db.field(versions.c.design, "attachments")),
            select(cast(calls.c.reply, Text)).where(~calls.c.to_model),
            select(self._db.field(attempts.c.result, "written")),
            select(cast(commands.c.command, Text)),
            select(cast(attempts.c.inputs, Text)).where(attempts.c.step == Stage.STUDY),
            select(self._db.field(saved_cases.c.content, "attachments")),
        )
        return {
            blob for query in queries for (document,) in self._db.rows(query) for blob in HASH.findall(document or "")
        }
