"""Attachments and files, each stored once under its hash."""

import hashlib
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from threading import Lock

from cachetools import LRUCache
from sqlalchemy import Text, cast, delete, func, select

from ..reserved import Stage
from .database import ConnectionLost, Database, StorageError
from .tables import attempts, blobs, calls, commands, saved_cases, versions

# A blob is stored a moment before anything refers to it.
GRACE_SECONDS = 3600
HELD_BYTES = 128 * 2**20
HASH = re.compile(r"\b[0-9a-f]{64}\b")


def hash_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class BlobStore:
    def __init__(self, database: Database) -> None:
        self._db = database
        self._held = LRUCache[str, bytes](HELD_BYTES, getsizeof=len)
        self._lock = Lock()

    def put(self, data: bytes) -> str:
        blob = hash_of(data)
        store = partial(self._db.upsert, blobs, ["stored"], hash=blob, stored=time.time(), data=data)
        try:
            store()
        except ConnectionLost:  # or else a tool's finished work would pass for its failure
            store()
        return blob

    def hold(self, data: bytes) -> str:
        """In memory only. For what is made anew whenever it is needed, and would outlast its run in the database."""
        with self._lock:
            self._held[blob := hash_of(data)] = data
        return blob

    def get(self, blob: str) -> bytes:
        with self._lock:
            if (held := self._held.get(blob)) is not None:
                return held
        row = self._db.row(select(blobs.c.data).where(blobs.c.hash == blob))
        if row is None:
            raise StorageError("A file is missing from the database. Attach it again, or redo the step that wrote it.")
        return bytes(row.data)

    def has(self, blob: str) -> bool:
        return self._db.row(select(blobs.c.hash).where(blobs.c.hash == blob)) is not None

    def size(self, blob: str) -> int:
        row = self._db.row(select(func.length(blobs.c.data)).where(blobs.c.hash == blob))
        return int(row[0]) if row else 0

    @contextmanager
    def sweeping(self) -> Iterator[None]:
        """For deleting something. What only it used goes too, and so does what nothing has used for an hour."""
        began, before = time.time(), self._used()
        yield
        old = self._db.rows(select(blobs.c.hash).where(blobs.c.stored < began - GRACE_SECONDS))
        for blob in (before | {row.hash for row in old}) - self._used():
            self._db.write(delete(blobs).where(blobs.c.hash == blob, blobs.c.stored <= began))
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
