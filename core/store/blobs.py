"""Attachments and files, each stored once under its hash."""

import hashlib
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from threading import Lock

from cachetools import LRUCache
from sqlalchemy import Text, cast, delete, select, update

from ..design.model import Attachment
from ..errors import BadInput
from ..reserved import Stage
from .database import ConnectionLost, Database, StorageError
from .sql_tables import attempts, blobs, calls, commands, saved_cases, versions

# A blob is stored before anything refers to it. So `put` leases it, until it is next referred to or for this long.
LEASE_SECONDS = 3600
NO_LEASE = 0.0
CACHE_BYTES = 128 * 2**20
HASH = re.compile(r"\b[0-9a-f]{64}\b")


def hash_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class BlobStore:
    def __init__(self, database: Database) -> None:
        self._db = database
        self._cache = LRUCache[str, bytes](CACHE_BYTES, getsizeof=len)
        self._lock = Lock()

    def put(self, data: bytes) -> str:
        blob = hash_of(data)
        store = partial(self._db.upsert, blobs, ["stored"], hash=blob, stored=time.time(), data=data)
        try:
            store()
        except ConnectionLost:  # retry once, or a tool's finished work would be reported as a failure
            store()
        return blob

    def hold(self, data: bytes) -> str:
        """Caches data in memory only. For data that is regenerated on demand, and would outlast its run if stored."""
        with self._lock:
            self._cache[blob := hash_of(data)] = data
        return blob

    def get(self, blob: str) -> bytes:
        with self._lock:
            if (cached := self._cache.get(blob)) is not None:
                return cached
        row = self._db.row(select(blobs.c.data).where(blobs.c.hash == blob))
        if row is None:
            raise StorageError("A file is missing from the database. Attach it again, or redo the step that wrote it.")
        return bytes(row.data)

    def has(self, blob: str) -> bool:
        return self._db.row(select(blobs.c.hash).where(blobs.c.hash == blob)) is not None

    @contextmanager
    def sweeping(self) -> Iterator[None]:
        """Wraps a deletion, and then deletes the blobs that are neither referred to nor leased."""
        referred = self._references()
        yield
        with self._db.transaction():  # so that no reference is added between the search and the deletion
            used, expiry = self._references(), time.time() - LEASE_SECONDS
            for blob, stored in self._db.rows(select(blobs.c.hash, blobs.c.stored)):
                is_leased = stored > max(expiry, referred.get(blob, NO_LEASE))
                if not is_leased and blob not in used:
                    self._db.write(delete(blobs).where(blobs.c.hash == blob))
                elif not is_leased and stored != NO_LEASE:  # the reference that ended its lease may be gone by now
                    self._db.write(update(blobs).where(blobs.c.hash == blob).values(stored=NO_LEASE))
        self._db.shrink()

    def _references(self) -> dict[str, float]:
        """Each blob that is referred to, with the time of its latest reference."""
        queries = (
            select(self._db.field(versions.c.design, "attachments"), versions.c.created),
            select(cast(calls.c.reply, Text), calls.c.ended).where(~calls.c.to_model),
            select(self._db.field(attempts.c.result, "written"), attempts.c.ended),
            select(cast(commands.c.command, Text), commands.c.created),
            select(cast(attempts.c.inputs, Text), attempts.c.started).where(attempts.c.step == Stage.STUDY),
            select(self._db.field(saved_cases.c.content, "attachments"), saved_cases.c.saved),
        )
        latest: dict[str, float] = {}
        for document, when in (row for query in queries for row in self._db.rows(query)):
            for blob in HASH.findall(document or ""):
                latest[blob] = max(latest.get(blob, NO_LEASE), when or NO_LEASE)
        return latest


def require_stored(database: Database, attachments: Iterable[Attachment]) -> None:
    """Raises if an attachment's blob is missing. Call it in the transaction that stores the reference."""
    names = {blob: item.name for item in attachments for blob in (item.original, item.text) if blob}
    stored = database.rows(select(blobs.c.hash).where(blobs.c.hash.in_(names))) if names else []
    if missing := names.keys() - {row.hash for row in stored}:
        raise BadInput(
            f"'{names[min(missing)]}' was deleted in the meantime, with the run that had it. Attach it again."
        )
