"""A limit on the requests in flight to one endpoint, which all processes share, and all jobs share fairly.

A request waits in a row. Each free place goes to the job that has the fewest, and among equals to the one that has
waited longest. A row is a lease, so a process that dies gives its places back.
"""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from sqlalchemy import delete, select, update

from .database import Database, StorageError
from .tables import turns

LEASE_SECONDS = 12
POLL_SECONDS = 0.05


class Turns:
    def __init__(self, database: Database, place: str, limit: int, party: str) -> None:
        self._db = database
        self._place = place
        self._limit = limit
        self._party = party
        self._in_line = asyncio.Lock()  # a job with many requests must not fill the line ahead of the others

    @asynccontextmanager
    async def take(self) -> AsyncIterator[None]:
        await self._in_line.acquire()
        try:
            row = self._line_up()
        except BaseException:
            self._in_line.release()
            raise
        lease = asyncio.create_task(self._renew(row))
        try:
            try:
                while not self._is_granted(row):  # noqa: ASYNC110 - another process frees the place
                    await asyncio.sleep(POLL_SECONDS)
            finally:
                self._in_line.release()
            yield
        finally:
            lease.cancel()
            with suppress(StorageError):  # the lease runs out by itself
                self._db.jot(delete(turns).where(turns.c.id == row))

    def _line_up(self) -> int:
        now = self._db.now()
        with self._db.transaction() as connection:
            connection.execute(delete(turns).where(turns.c.until < now - 3600))
            row = turns.insert().values(place=self._place, party=self._party, until=now + LEASE_SECONDS)
            return int(connection.execute(row.returning(turns.c.id)).scalar_one())

    def _is_granted(self, row: int) -> bool:
        if not self._is_due(row):  # looking first keeps those who wait from holding up the writers
            return False
        with self._db.transaction():
            return self._is_due(row) and bool(self._db.write(update(turns).where(turns.c.id == row).values(held=True)))

    def _is_due(self, row: int) -> bool:
        live = self._db.rows(select(turns).where(turns.c.place == self._place, turns.c.until > self._db.now()))
        held, waiting = Counter(turn.party for turn in live if turn.held), [turn for turn in live if not turn.held]
        while waiting and held.total() < self._limit:
            waiting.remove(first := min(waiting, key=lambda turn: (held[turn.party], turn.id)))
            if first.id == row:
                return True
            held[first.party] += 1
        return False

    async def _renew(self, row: int) -> None:
        while True:
            await asyncio.sleep(LEASE_SECONDS / 4)
            with suppress(StorageError):
                self._db.jot(update(turns).where(turns.c.id == row).values(until=self._db.now() + LEASE_SECONDS))
