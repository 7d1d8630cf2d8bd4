"""The database's tables. Every change here needs a migration, and a test checks that the two agree."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
)
from sqlalchemy.engine import Dialect
from sqlalchemy.types import TypeDecorator, TypeEngine, UnicodeText

metadata = MetaData()

Document = JSON(none_as_null=True)


class Text(TypeDecorator[str]):
    """Text with NUL removed, since PostgreSQL refuses it. Tasks and replies are stored as JSON, which escapes it."""

    impl = UnicodeText
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\0", "")


def _column(name: str, kind: type[TypeEngine[Any]] | TypeEngine[Any], default: object = None) -> Column[Any]:
    return Column(name, kind, nullable=False, default=default)


def _parent_key(name: str, parent: str, primary_key: bool = False) -> Column[Any]:
    key = ForeignKey(f"{parent}.id", ondelete="CASCADE")
    return Column(name, key, nullable=False, primary_key=primary_key, index=not primary_key)


designs = Table(
    "designs",
    metadata,
    Column("id", Text, primary_key=True),
    _column("owner", Text),
    _column("kind", Text),
    _column("title", Text),
    _column("words", Text),  # the title and task, folded, for searching
    _column("head", Integer),
    Column("based_on", Text),
    _column("updated", Double),
    Index("designs_by_owner", "owner", "kind", "updated"),
)

versions = Table(
    "versions",
    metadata,
    _parent_key("design_id", "designs", primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    _column("author", Text),
    _column("note", Text),
    _column("design", Document),
    _column("pins", Document),
    Column("undo_to", Integer),
    _column("created", Double),
)

findings = Table(
    "findings",
    metadata,
    Column("id", Integer, primary_key=True),
    _parent_key("design_id", "designs"),
    _column("finding", Document),
)

repairs = Table(
    "repairs",
    metadata,
    Column("id", Integer, primary_key=True),
    _parent_key("design_id", "designs"),
    _column("repair", Document),
    _column("acknowledged", Boolean, False),
)

reviews = Table(
    "reviews",
    metadata,
    _parent_key("design_id", "designs", primary_key=True),
    Column("round", Integer, primary_key=True, autoincrement=False),
    _column("version", Integer),
)

saved_agents = Table(
    "saved_agents",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    _column("agent", Document),
)

saved_cases = Table(
    "saved_cases",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("collection", Text, primary_key=True),
    Column("run_id", Text, primary_key=True),  # the case outlives its run
    _column("content", Document),
    _column("saved", Double),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Text, primary_key=True),
    _column("owner", Text),
    _column("kind", Text),
    _column("title", Text),
    _column("words", Text),
    Column("design_id", ForeignKey("designs.id", ondelete="CASCADE"), index=True),
    Column("source_id", Text, index=True),
    Column("origin_id", Text, index=True),
    Column("parent_id", ForeignKey("jobs.id", ondelete="CASCADE"), index=True),
    _column("part_key", Text, ""),
    _column("spec", Document),
    _column("status", Text),
    _column("error", Text, ""),
    Column("pause_cause", Document),
    _column("activity", Text, ""),
    _column("outcome", Document),  # an empty object while there is none
    Column("cached_score", Document),
    _column("epoch", Integer, 0),
    _column("endpoint", Text, ""),
    _column("model", Text, ""),
    Column("max_calls", BigInteger),
    Column("max_tokens", BigInteger),
    Column("max_cost", Double),
    _column("calls", BigInteger, 0),
    _column("prompt_tokens", BigInteger, 0),
    _column("completion_tokens", BigInteger, 0),
    _column("cached_tokens", BigInteger, 0),
    _column("cache_write_tokens", BigInteger, 0),
    _column("thinking_tokens", BigInteger, 0),
    _column("cost", Double, 0),
    _column("priced", BigInteger, 0),
    _column("unpriced", BigInteger, 0),
    _column("guessed", BigInteger, 0),
    _column("held_tokens", BigInteger, 0),
    _column("held_cost", Double, 0),
    _column("seconds", Double, 0),
    _column("created", Double),
    _column("updated", Double),
    Index("jobs_by_owner", "owner", "kind", "created"),
    Index("jobs_by_status", "status"),
)

commands = Table(
    "commands",
    metadata,
    Column("id", Integer, primary_key=True),
    _parent_key("job_id", "jobs"),
    _column("command", Document),
    _column("created", Double),
)

idempotency_keys = Table(
    "idempotency_keys",
    metadata,
    Column("id", Integer, primary_key=True),
    _column("owner", Text),
    _column("key", Text),
    _column("body", Text),
    _parent_key("job_id", "jobs"),
    Index("idempotency_keys_by_owner", "owner", "key"),
    sqlite_autoincrement=True,  # otherwise the id of a deleted row is given out again
)

api_tokens = Table(
    "api_tokens",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("hash", Text, nullable=False, index=True),
    _column("created", Double),
)

attempts = Table(
    "attempts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("job_id", ForeignKey("jobs.id", ondelete="CASCADE"), nullable=False),
    _column("step", Text),
    _column("status", Text),
    _column("key", Text, ""),
    _column("setup", Text, ""),
    _column("verdict", Text, ""),
    _column("error", Text, ""),
    Column("question", Document),
    Column("origin_id", ForeignKey("attempts.id", ondelete="SET NULL"), index=True),
    _column("reused", Boolean, False),
    _column("started", Double),
    Column("ended", Double),
    _column("inputs", Document),
    Column("result", Document),
    Column("trace", Document),
    Column("context", Document),
    Column("carried_over", Document),
    Index("attempts_by_step", "job_id", "step"),
)

calls = Table(
    "calls",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("job_id", ForeignKey("jobs.id", ondelete="CASCADE"), nullable=False),
    _parent_key("attempt_id", "attempts"),
    _column("lane", Text),
    _column("number", Integer),
    _column("state", Text),
    _column("to_model", Boolean),
    _column("speaker", Text),
    _column("purpose", Text),
    Column("prompt_tokens", BigInteger),
    Column("completion_tokens", BigInteger),
    Column("cached_tokens", BigInteger),
    Column("cache_write_tokens", BigInteger),
    Column("thinking_tokens", BigInteger),
    Column("cost", Double),
    _column("started", Double),
    Column("ended", Double),
    _column("error", Text, ""),
    _column("partial", Text, ""),
    Column("reply", Document),
    _column("request", Document),
    _column("reply_kind", Text, ""),
    Index("calls_by_state", "job_id", "state"),
)

votes = Table(
    "votes",
    metadata,
    Column("owner", Text, primary_key=True),
    _parent_key("first_id", "jobs", primary_key=True),
    _parent_key("second_id", "jobs", primary_key=True),
    _column("winner", Text),
)

reveals = Table(
    "reveals",
    metadata,
    Column("owner", Text, primary_key=True),
    _parent_key("first_id", "jobs", primary_key=True),
    _parent_key("second_id", "jobs", primary_key=True),
)

blobs = Table(
    "blobs",
    metadata,
    Column("hash", Text, primary_key=True),
    _column("stored", Double),
    _column("data", LargeBinary),
)

written_files = Table(
    "written_files",
    metadata,
    Column("path_hash", Text, primary_key=True),
    _parent_key("job_id", "jobs"),
    _column("hash", Text),
    _column("finished_rows", Document),
)

request_slots = Table(
    "request_slots",
    metadata,
    Column("id", Integer, primary_key=True),
    _column("endpoint", Text),
    _column("job_id", Text),  # for a child job, the id of its parent
    _column("held", Boolean, False),
    _column("until", Double),
)

workers = Table("workers", metadata, Column("id", Text, primary_key=True), _column("seen", Double))

people = Table(
    "people",
    metadata,
    Column("name", Text, primary_key=True),
    Column("max_tokens", BigInteger),
    Column("max_cost", Double),
)

spending = Table(
    "spending",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("month", Text, primary_key=True),
    _column("tokens", BigInteger),
    _column("cost", Double),
)

shares = Table(
    "shares",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("design_id", ForeignKey("designs.id", ondelete="CASCADE"), index=True),
    Column("job_id", ForeignKey("jobs.id", ondelete="CASCADE"), index=True),
    Column("reader", Text, nullable=False, index=True),
)

preferences = Table("preferences", metadata, Column("name", Text, primary_key=True), _column("value", Document))
