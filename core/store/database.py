"""The database connection and its transactions. There is one writer at a time, on PostgreSQL as on SQLite."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from pydantic_core import from_json, to_json
from sqlalchemy import (
    JSON,
    ColumnElement,
    Connection,
    Double,
    Executable,
    Row,
    Table,
    Text,
    cast,
    create_engine,
    event,
    func,
    make_url,
    text,
)
from sqlalchemy.engine import URL
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError

from ..errors import BadInput, StudioError
from ..text.strings import one_line

BUSY_SECONDS = 30
# PostgreSQL aborts a transaction that stalls for this long, so that other writers can continue.
STALL_SECONDS = 8
OUTAGE_SECONDS = 30
"""How long to wait for a PostgreSQL server that was reachable before."""
RECONNECT_SECONDS = 0.25
INCREMENTAL_VACUUM = 2
WRITE_LOCK = 0x4175746F41
REVISION = text("SELECT version_num FROM alembic_version")

AnyRow = Row[*tuple[Any, ...]]

write_guard: ContextVar[Callable[[], None] | None] = ContextVar("write_guard", default=None)
"""Runs at the start of each transaction of this task and its children. It raises if they may no longer write."""


class StorageError(StudioError):
    pass


class ConnectionLost(StorageError):
    pass


def sqlite_url(file: Path) -> URL:
    return URL.create("sqlite", database=str(file))


def postgres_url(given: str) -> URL:
    try:
        if (url := make_url(given)).get_backend_name() in ("postgresql", "postgres"):
            return url.set(drivername="postgresql+psycopg")
    except (ArgumentError, ValueError):
        pass
    raise BadInput(
        "AUTOAGENTS_DATABASE_URL should be a URL such as postgresql://user:password@host/name. "
        "Correct it, or unset it to use the embedded database."
    )


class Database:
    def __init__(self, url: URL) -> None:
        self.is_shared = url.get_backend_name() != "sqlite"
        """True for PostgreSQL, which other machines may use too."""
        self.location = f"'{url.database}' at {url.host or 'this computer'}" if self.is_shared else str(url.database)
        self.engine = create_engine(
            url,
            connect_args=_POSTGRES if self.is_shared else _SQLITE,
            pool_pre_ping=self.is_shared,
            pool_reset_on_return=None,  # every use ends with a commit or a rollback of its own
            max_overflow=15 if self.is_shared else -1,
            json_serializer=lambda value: to_json(value).decode(),
            json_deserializer=from_json,
            hide_parameters=True,
        )
        if not self.is_shared:
            event.listen(self.engine, "connect", _set_pragmas)
        self.revision = ""
        """The schema revision that this program uses. Empty until the tables are migrated."""
        self.outages = 0
        """How often a connection was lost in the middle of its work."""
        self._thread = threading.local()
        self._was_reached = False

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """Commits this thread's writes atomically, with other writers locked out. Never await inside."""
        if (outer := getattr(self._thread, "connection", None)) is not None:
            yield outer
            return
        commit_actions: list[Callable[[], object]] = []
        with self._connection() as connection:
            connection.exec_driver_sql(_LOCK_WRITES if self.is_shared else "BEGIN IMMEDIATE")
            self._thread.connection, self._thread.commit_actions = connection, commit_actions
            try:
                if check := write_guard.get():
                    check()
                yield connection
            finally:
                self._thread.connection = None
        for action in commit_actions:
            action()

    def after_commit(self, action: Callable[[], object]) -> None:
        """Runs `action` after this thread's transaction commits, or at once outside one. A rollback discards it."""
        if getattr(self._thread, "connection", None) is None:
            action()
        else:
            self._thread.commit_actions.append(action)

    @contextmanager
    def kept_open(self) -> Iterator[None]:
        """Keep one connection for this thread. On SQLite, taking one from the pool costs as much as a statement."""
        with nullcontext() if self.is_shared else self.engine.connect() as self._thread.kept:
            yield

    def rows(self, query: Executable, values: Mapping[str, Any] | None = None) -> Sequence[AnyRow]:
        with suppress(ConnectionLost), self._connection() as connection:  # reading again does no harm
            return connection.execute(query, values).all()
        with self._connection() as connection:
            return connection.execute(query, values).all()

    def row(self, query: Executable, values: Mapping[str, Any] | None = None) -> AnyRow | None:
        return next(iter(self.rows(query, values)), None)

    def write(self, statement: Executable, values: Mapping[str, Any] | None = None) -> int:
        """Returns the number of rows that changed."""
        with self._writing() as connection:
            return connection.execute(statement, values).rowcount

    def write_unguarded(self, statement: Executable, values: Mapping[str, Any] | None = None) -> int:
        """For frequent writes to a row that the writer owns. It skips the write lock and the `write_guard`."""
        with self._connection() as connection:
            return connection.execute(statement, values).rowcount

    def insert(self, table: Table, **values: object) -> Any:
        """Returns the new row's key."""
        with self._writing() as connection:
            key = connection.execute(_insert_into(table), values).inserted_primary_key
            return key and key[0]

    def upsert(self, table: Table, changing: Sequence[str], **values: object) -> None:
        statement = import_module(f"sqlalchemy.dialects.{self.engine.name}").insert(table).values(values)
        changes = {name: statement.excluded[name] for name in changing}
        self.write(statement.on_conflict_do_update(None, table.primary_key, set_=changes))

    def require_revision(self, found: object) -> None:
        """A newer program may migrate the database while this one is idle."""
        if self.revision and found != self.revision:
            raise StorageError(
                f"A newer AutoAgents Studio has upgraded the database {self.location}. "
                "Close this one, and continue in the newer one. What was saved before is kept."
            )

    def shrink(self) -> None:
        """Returns the space of deleted rows to the disk. PostgreSQL does that by itself."""
        if self.is_shared:
            return
        with suppress(sqlite3.Error), closing(self.engine.raw_connection()) as pooled:  # a later deletion tries again
            file: Any = pooled.driver_connection
            is_incremental = file.execute("PRAGMA auto_vacuum").fetchone() == (INCREMENTAL_VACUUM,)
            shrinking = (
                "PRAGMA incremental_vacuum" if is_incremental else f"PRAGMA auto_vacuum = {INCREMENTAL_VACUUM}; VACUUM"
            )
            pooled.detach()  # a checkpoint holds up all writers while it waits for a reader, so this one waits less
            file.executescript(f"{shrinking}; PRAGMA busy_timeout = 500; PRAGMA wal_checkpoint(TRUNCATE)")

    def now(self) -> ColumnElement[float]:
        """Seconds by the database's clock, which is the only one that all machines agree on."""
        if self.is_shared:
            return cast(func.extract("epoch", func.clock_timestamp()), Double)
        return func.julianday(type_=Double) * 86400

    def field(self, document: ColumnElement[Any], name: str) -> ColumnElement[str]:
        """One field of a JSON column, as JSON text."""
        if self.is_shared:  # PostgreSQL stores a document with a NUL in it, but refuses to look inside
            document = cast(func.replace(cast(document, Text), r"\u0000", r"\u0020"), JSON)
        return cast(document[name], Text)

    def _writing(self) -> AbstractContextManager[Connection]:
        """A connection for one write. On SQLite, a single statement takes the write lock by itself."""
        return self.transaction() if self.is_shared or write_guard.get() else self._connection()

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        if (outer := getattr(self._thread, "connection", None)) is not None:
            yield outer
            return
        try:
            kept = getattr(self._thread, "kept", None)
            with nullcontext(kept) if kept else self._connect() as connection, connection.begin():
                yield connection
        except IntegrityError:
            raise
        except DBAPIError as error:
            if error.statement and not error.connection_invalidated:
                with suppress(DBAPIError), self.engine.connect() as other, other.begin():
                    self.require_revision(other.scalar(REVISION))
            advice = (
                "Check AUTOAGENTS_DATABASE_URL, and that the server is up and has free space."
                if self.is_shared
                else "Check that its disk has free space and that you may write there."
            )
            cause = one_line(str(error.orig), 200).rstrip(".?")
            self.outages += error.connection_invalidated
            raise (ConnectionLost if error.connection_invalidated else StorageError)(
                f"The database {self.location} cannot be used: {cause}. {advice} What was saved before is kept."
            ) from None

    def _connect(self) -> Connection:
        """Waits for a restarting server, but not for one that was never reached, whose address is probably wrong."""
        deadline = time.monotonic() + OUTAGE_SECONDS * (self.is_shared and self._was_reached)
        while True:
            try:
                connection = self.engine.connect()
            except DBAPIError:
                if time.monotonic() >= deadline:
                    self._was_reached = False
                    raise
                time.sleep(RECONNECT_SECONDS)
            else:
                self._was_reached = True
                return connection


_insert_into = cache(Table.insert)
_SQLITE = {"timeout": BUSY_SECONDS, "isolation_level": None}
_POSTGRES = {"connect_timeout": 10, "client_encoding": "utf8"}
_LOCK_WRITES = (
    f"SELECT set_config('idle_in_transaction_session_timeout', '{STALL_SECONDS}s', true), "
    f"pg_advisory_xact_lock({WRITE_LOCK})"
)


def _set_pragmas(connection: Any, _: object) -> None:
    # With a write-ahead log, NORMAL survives any crash of the program. Only a power cut can undo the last moments.
    for pragma in ("journal_mode = WAL", "synchronous = NORMAL", "foreign_keys = ON", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")
