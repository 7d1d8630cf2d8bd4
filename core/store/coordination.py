"""Coordination between processes: a shared limit on requests to one endpoint, and worker heartbeats."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from sqlalchemy import delete, select, update

from .database import Database, StorageError
from .sql_tables import request_slots, workers

LEASE_SECONDS = 12
POLL_SECONDS = 0.05
# A worker without a heartbeat for this long counts as gone.
TIMEOUT_SECONDS = 10


class RequestLimiter:
    """Limits the requests in flight to one endpoint across all processes, and shares the slots fairly among jobs.

    Each request is a row. A free slot goes to the job that holds the fewest, then to the request that has waited
    longest. A row expires unless it is renewed, so a dead process frees its slots.
    """

    def __init__(self, database: Database, endpoint: str, limit: int, job_id: str) -> None:
        self._db = database
        self._endpoint = endpoint
        self._limit = limit
        self._job_id = job_id
        self._one_waiting = asyncio.Lock()  # else a job with many requests would queue them all ahead of other jobs

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        await self._one_waiting.acquire()
        try:
            row = self._enqueue()
        except BaseException:
            self._one_waiting.release()
            raise
        lease = asyncio.create_task(self._renew(row))
        try:
            try:
                while not self._is_granted(row):  # noqa: ASYNC110 - another process frees the slot
                    await asyncio.sleep(POLL_SECONDS)
            finally:
                self._one_waiting.release()
            yield
        finally:
            lease.cancel()
            with suppress(StorageError):  # the lease runs out by itself
                self._db.write_unguarded(delete(request_slots).where(request_slots.c.id == row))

    def _enqueue(self) -> int:
        now = self._db.now()
        with self._db.transaction() as connection:
            connection.execute(delete(request_slots).where(request_slots.c.until < now - 3600))
            row = request_slots.insert().values(endpoint=self._endpoint, job_id=self._job_id, until=now + LEASE_SECONDS)
            return int(connection.execute(row.returning(request_slots.c.id)).scalar_one())

    def _is_granted(self, row: int) -> bool:
        if not self._is_next(row):  # checked without the write lock first, so that polling does not block writers
            return False
        with self._db.transaction():
            return self._is_next(row) and bool(
                self._db.write(update(request_slots).where(request_slots.c.id == row).values(held=True))
            )

    def _is_next(self, row: int) -> bool:
        live = self._db.rows(
            select(request_slots).where(
                request_slots.c.endpoint == self._endpoint, request_slots.c.until > self._db.now()
            )
        )
        held, waiting = Counter(slot.job_id for slot in live if slot.held), [slot for slot in live if not slot.held]
        while waiting and held.total() < self._limit:
            waiting.remove(first := min(waiting, key=lambda slot: (held[slot.job_id], slot.id)))
            if first.id == row:
                return True
            held[first.job_id] += 1
        return False

    async def _renew(self, row: int) -> None:
        while True:
            await asyncio.sleep(LEASE_SECONDS / 4)
            with suppress(StorageError):
                self._db.write_unguarded(
                    update(request_slots).where(request_slots.c.id == row).values(until=self._db.now() + LEASE_SECONDS)
                )


class WorkerStore:
    """Heartbeats, by which workers detect that one of them is gone."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def heartbeat(self, worker: str) -> None:
        now = self._db.now()
        if not self._db.write_unguarded(update(workers).where(workers.c.id == worker).values(seen=now)):
            with self._db.transaction():
                self._db.write(delete(workers).where(workers.c.seen < now - TIMEOUT_SECONDS))
                self._db.upsert(workers, ["seen"], id=worker, seen=now)

    def leave(self, worker: str) -> None:
        self._db.write_unguarded(delete(workers).where(workers.c.id == worker))

    def alive(self) -> set[str]:
        query = select(workers).where(workers.c.seen > self._db.now() - TIMEOUT_SECONDS)
        return {row.id for row in self._db.rows(query)}
