"""Test cases that users save from their runs, in named collections. A collection has at most one case per run."""

import time

from sqlalchemy import delete, func, select

from ..llm.messages import Json
from .database import Database
from .sql_tables import saved_cases


class SavedCaseStore:
    def __init__(self, database: Database, owner: str) -> None:
        self._db = database
        self._owner = owner
        self._is_owned = saved_cases.c.owner == owner

    def save(self, collection: str, run_id: str, case: object) -> None:
        key = {"owner": self._owner, "collection": collection, "run_id": run_id}
        self._db.upsert(saved_cases, ["content", "saved"], **key, content=case, saved=time.time())

    def collections(self) -> dict[str, int]:
        """The number of cases in each collection, most recently changed first."""
        name = saved_cases.c.collection
        query = select(name, func.count()).where(self._is_owned).group_by(name)
        return {row[0]: row[1] for row in self._db.rows(query.order_by(func.max(saved_cases.c.saved).desc()))}

    def cases(self, collection: str) -> dict[str, Json]:
        """A collection's cases by run id, oldest first."""
        query = select(saved_cases).where(self._is_owned, saved_cases.c.collection == collection)
        return {row.run_id: row.content for row in self._db.rows(query.order_by(saved_cases.c.saved))}

    def delete(self, collection: str, run_id: str) -> None:
        chosen = saved_cases.c.collection == collection, saved_cases.c.run_id == run_id
        self._db.write(delete(saved_cases).where(self._is_owned, *chosen))
