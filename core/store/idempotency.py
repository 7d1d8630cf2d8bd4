"""Idempotency keys of the requests that started jobs, so that a repeated request is not paid for twice."""

from dataclasses import dataclass

from sqlalchemy import func, select

from .database import Database
from .sql_tables import idempotency_keys as keys


@dataclass(frozen=True)
class UsedKey:
    body: str
    job_id: str


class IdempotencyStore:
    def __init__(self, database: Database) -> None:
        self._db = database

    def latest(self, owner: str) -> int:
        """The id of the user's latest request. A later request always gets a higher id."""
        return self._db.rows(select(func.max(keys.c.id)).where(keys.c.owner == owner))[0][0] or 0

    def find(self, owner: str, key: str, after: int) -> UsedKey | None:
        chosen = keys.c.owner == owner, keys.c.key == key, keys.c.id > after
        row = self._db.row(select(keys.c.body, keys.c.job_id).where(*chosen).order_by(keys.c.id.desc()).limit(1))
        return UsedKey(*row) if row else None

    def add(self, owner: str, key: str, body: str, job_id: str) -> None:
        self._db.insert(keys, owner=owner, key=key, body=body, job_id=job_id)
