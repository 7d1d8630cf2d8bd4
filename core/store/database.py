"""The connection to the database, and its transactions."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic_core import from_json, to_json
from sqlalchemy import Connection, Executable, Row, Table, create_engine, event
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.engine import URL
from sqlalchemy.exc import DatabaseError, IntegrityError, ProgrammingError

from ..errors import StudioError
from ..text import one_line

BUSY_SECONDS = 30

AnyRow = Row[*tuple[Any, ...]]


class StorageError(StudioError):
    pass


class Database:
    def __init__(self, file: Path) -> None:
        self.place = str(file)
        self.engine = create_engine(
            URL.create("sqlite", database=str(file)),
            connect_args={"timeout": BUSY_SECONDS, "isolation_level": None},
            max_overflow=-1,
            json_serializer=lambda value: to_json(value).decode(),
            json_deserializer=from_json,
            hide_parameters=True,
        )
        event.listen(self.engine, "connect", _tune)
        self._thread = threading.local()

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """All that this thread does inside is saved together, or not at all. Never await inside."""
        if (outer := getattr(self._thread, "connection", None)) is not None:
            yield outer
            return
        with self._connection() as connection:
            # Taking the write lock first makes a writer wait its turn, where a reader turned writer would fail.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            self._thread.connection = connection
            try:
                yield connection
            finally:
                self._thread.connection = None

    def rows(self, query: Executable, values: Mapping[str, Any] | None = None) -> Sequence[AnyRow]:
        with self._connection() as connection:
            return connection.execute(query, values).all()

    def row(self, query: Executable, values: Mapping[str, Any] | None = None) -> AnyRow | None:
        return next(iter(self.rows(query, values)), None)

    def write(self, statement: Executable, values: Mapping[str, Any] | None = None) -> int:
        """Returns the number of rows that changed."""
        with self._connection() as connection:
            return connection.execute(statement, values).rowcount

    def insert(self, table: Table, **values: object) -> Any:
        """Returns the new row's key."""
        with self._connection() as connection:
            key = connection.execute(table.insert(), values).inserted_primary_key
            return key and key[0]

    def upsert(self, table: Table, changing: Sequence[str], **values: object) -> None:
        dialect = sqlite if self.engine.name == "sqlite" else postgresql
        changes = {name: values[name] for name in changing}
        self.write(dialect.insert(table).values(values).on_conflict_do_update(None, table.primary_key, set_=changes))

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        if (outer := getattr(self._thread, "connection", None)) is not None:
            yield outer
            return
        try:
            with self.engine.begin() as connection:
                yield connection
        except (IntegrityError, ProgrammingError):
            raise
        except DatabaseError as error:
            raise StorageError(
                f"The database {self.place} cannot be used: {one_line(str(error.orig), 200)}. Check that its disk has "
                "free space and that you may write there. What was saved before is kept."
            ) from None


def _tune(connection: Any, _: object) -> None:
    # With a write-ahead log, NORMAL survives any crash of the program. Only a power cut can undo the last moments.
    for pragma in ("journal_mode = WAL", "synchronous = NORMAL", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")
