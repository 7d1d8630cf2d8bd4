"""A user's vote between two runs, and whether they knew which was which."""

from sqlalchemy import Table, select

from .database import AnyRow, Database
from .sql_tables import reveals, votes


class VoteStore:
    def __init__(self, database: Database) -> None:
        self._db = database

    def vote(self, owner: str, one: str, other: str, winner: str) -> None:
        """`winner` is one of the two runs, or empty for a tie. The first vote stands, since it reveals the pair."""
        self._db.upsert(votes, ["owner"], **_key(owner, one, other), winner=winner)

    def winner(self, owner: str, one: str, other: str) -> str | None:
        row = self._row(votes, owner, one, other)
        return row.winner if row else None

    def reveal(self, owner: str, one: str, other: str) -> None:
        """Records that the user saw which run is which. Does nothing after a vote, since that vote was blind."""
        with self._db.transaction():
            if self.winner(owner, one, other) is None:
                self._db.upsert(reveals, ["owner"], **_key(owner, one, other))

    def was_revealed(self, owner: str, one: str, other: str) -> bool:
        return self._row(reveals, owner, one, other) is not None

    def _row(self, table: Table, owner: str, one: str, other: str) -> AnyRow | None:
        return self._db.row(select(table).filter_by(**_key(owner, one, other)))


def _key(owner: str, one: str, other: str) -> dict[str, str]:
    return {"owner": owner, "first_id": min(one, other), "second_id": max(one, other)}
