"""User accounts: allowances, sharing and API tokens."""

import hashlib
import secrets
import time
from collections.abc import Collection
from typing import Literal

from sqlalchemy import delete, select, update

from .caps import EVERYONE, spent_by
from .database import Database
from .job_store import Caps
from .sql_tables import api_tokens, designs, jobs, people, saved_agents, shares, votes

Shareable = Literal["design", "run"]

_ITEMS = {"design": (designs, shares.c.design_id), "run": (jobs, shares.c.job_id)}


class AccountStore:
    def __init__(self, database: Database) -> None:
        self._db = database

    def note(self, name: str) -> None:
        if not self._db.row(select(people).where(people.c.name == name)):
            self._db.upsert(people, ["name"], name=name)

    def allowances(self) -> dict[str, Caps]:
        """Each user's own caps, by name."""
        rows = self._db.rows(select(people).order_by(people.c.name))
        return {row.name: Caps(tokens=row.max_tokens, cost=row.max_cost) for row in rows}

    def allow(self, name: str, caps: Caps) -> None:
        self._db.upsert(people, ["max_tokens", "max_cost"], name=name, max_tokens=caps.tokens, max_cost=caps.cost)

    def spent_by(self, name: str) -> tuple[int, float]:
        return spent_by(self._db, name)

    def readers(self, kind: Shareable, id_: str) -> list[str]:
        query = select(shares.c.reader).where(_ITEMS[kind][1] == id_).order_by(shares.c.reader)
        return [row.reader for row in self._db.rows(query)]

    def share(self, kind: Shareable, id_: str, readers: Collection[str]) -> None:
        column = _ITEMS[kind][1]
        with self._db.transaction():
            self._db.write(delete(shares).where(column == id_))
            for reader in readers:
                self._db.insert(shares, reader=reader, **{column.name: id_})

    def shared_with(self, reader: str, kind: Shareable, id_: str | None = None) -> list[tuple[str, str, str]]:
        """The id, title and owner of each item shared with `reader`, newest first."""
        table, column = _ITEMS[kind]
        readable = table.c.id.in_(select(column).where(shares.c.reader.in_((reader, EVERYONE))))
        query = select(table.c.id, table.c.title, table.c.owner).where(readable, table.c.owner != reader)
        query = query if id_ is None else query.where(table.c.id == id_)
        return [(row.id, row.title, row.owner) for row in self._db.rows(query.order_by(table.c.updated.desc()))]

    def has_unowned(self) -> bool:
        return any(self._db.row(select(t.c.owner).where(t.c.owner == "").limit(1)) for t in (designs, jobs))

    def adopt_unowned(self, name: str) -> None:
        """Gives everything without an owner to this user, except saved agents whose names they already use."""
        taken = select(saved_agents.c.name).where(saved_agents.c.owner == name).correlate(None)
        with self._db.transaction():
            for table in (designs, jobs, votes):
                self._db.write(update(table).where(table.c.owner == "").values(owner=name))
            free = saved_agents.c.owner == "", saved_agents.c.name.not_in(taken)
            self._db.write(update(saved_agents).where(*free).values(owner=name))


class ApiTokenStore:
    """Tokens for the HTTP API. Only hashes are stored; the tokens are too long and random to be recovered from them."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, owner: str, name: str) -> str:
        token = f"aas_{secrets.token_urlsafe(32)}"
        self._db.insert(api_tokens, owner=owner, name=name, hash=_hashed(token), created=time.time())
        return token

    def of(self, owner: str) -> dict[str, float]:
        """The creation time of each of the owner's tokens, by name."""
        query = select(api_tokens).where(api_tokens.c.owner == owner).order_by(api_tokens.c.created)
        return {row.name: row.created for row in self._db.rows(query)}

    def owner_of(self, token: str) -> str | None:
        row = self._db.row(select(api_tokens.c.owner).where(api_tokens.c.hash == _hashed(token)))
        return row.owner if row else None

    def delete(self, owner: str, name: str) -> None:
        self._db.write(delete(api_tokens).where(api_tokens.c.owner == owner, api_tokens.c.name == name))


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
