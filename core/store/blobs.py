"""Attachments and files, each stored once under its hash."""

import hashlib
import re
import time

from sqlalchemy import Text, cast, delete, func, select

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

    def sweep(self) -> None:
        """Delete what no design or run refers to any more."""
        old = blobs.c.stored < time.time() - GRACE_SECONDS
        unused = {row.hash for row in self._db.rows(select(blobs.c.hash).where(old))}
        for query in (
            select(self._db.field(versions.c.design, "attachments")),
            select(cast(calls.c.reply, Text)).where(~calls.c.to_model),
            select(self._db.field(attempts.c.result, "written")),
            select(cast(commands.c.command, Text)),
            select(cast(attempts.c.inputs, Text)).where(attempts.c.step == Stage.STUDY),
            select(self._db.field(saved_cases.c.content, "attachments")),
        ):
            for (document,) in self._db.rows(query) if unused else ():
                unused -= set(HASH.findall(document or ""))
        for blob in unused:
            self._db.write(delete(blobs).where(blobs.c.hash == blob, old))
