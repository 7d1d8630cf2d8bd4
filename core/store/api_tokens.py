"""The tokens of the HTTP API. Only their hashes are stored; they are too long and random to be found from those."""

import hashlib
import secrets
import time

from sqlalchemy import delete, select

from .database import Database
from .tables import api_tokens as tokens


class ApiTokenStore:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, owner: str, name: str) -> str:
        token = f"aas_{secrets.token_urlsafe(32)}"
        self._db.insert(tokens, owner=owner, name=name, hash=_hashed(token), created=time.time())
        return token

    def of(self, owner: str) -> dict[str, float]:
        """When each was made, by its name."""
        query = select(tokens).where(tokens.c.owner == owner).order_by(tokens.c.created)
        return {row.name: row.created for row in self._db.rows(query)}

    def owner_of(self, token: str) -> str | None:
        row = self._db.row(select(tokens.c.owner).where(tokens.c.hash == _hashed(token)))
        return row.owner if row else None

    def delete(self, owner: str, name: str) -> None:
        self._db.write(delete(tokens).where(tokens.c.owner == owner, tokens.c.name == name))


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
