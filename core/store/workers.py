"""The heartbeats by which workers know that one of them is gone."""

from sqlalchemy import delete, select, update

from .database import Database
from .tables import workers

# A worker without a heartbeat for this long counts as gone.
TIMEOUT_SECONDS = 10


class WorkerStore:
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
        return {
            row.id for row in self._db.rows(select(workers).where(workers.c.seen > self._db.now() - TIMEOUT_SECONDS))
        }
