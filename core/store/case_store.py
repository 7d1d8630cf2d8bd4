"""The cases that people save from their runs, in named collections. A run gives a collection at most one."""

import time

from sqlalchemy import delete, func, select

from ..llm.messages import Json
from .database import Database
from .sql_tables import saved_cases


class SavedCaseStore:
    def __init__(self, database: Database, owner: str) -> None:
        self._db = database
        self._owner = owner
        self._mine = saved_cases.c.owner == owner

    def save(self, collection: str, run_id: str, case: object) -> None:
        key = {"owner": self._owner, "collection": collection, "run_id": run_id}
        self._db.upsert(saved_cases, ["content", "saved"], **key, content=case, saved=time.time())

    def collections(self) -> dict[str, int]:
        """How many cases each has. The one that was added to last comes first."""
        name = saved_cases.c.collection
        query = select(name, func.count()).where(self._mine).group_by(name)
        return {row[0]: row[1] for row in self._db.rows(query.order_by(func.max(saved_cases.c.saved).desc()))}

    def cases(self, collection: str) -> dict[str, Json]:
        """By their runs' ids, oldest first."""
        query = select(saved_cases).where(self._mine, saved_cases.c.collection == collection)
        return {row.run_id: row.content for row in self._db.rows(query.order_by(saved_cases.c.saved))}

    def delete(self, collection: str, run_id: str) -> None:
        chosen = saved_cases.c.collection == collection, saved_cases.c.run_id == run_id
        self._db.write(delete(saved_cases).where(self._mine, *chosen))
