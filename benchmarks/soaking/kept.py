"""What a database holds after a kill."""

import json
import shutil
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, NullPool, create_engine, inspect, select, text

from autoagents_studio.core.llm.protocols.chat_wire import wire_request
from autoagents_studio.core.store.database import postgres_url, sqlite_url
from autoagents_studio.core.store.exchanges import MessageLog
from autoagents_studio.core.store.sql_tables import attempts, calls, jobs, versions, workers

from .script import Json, question


@dataclass(frozen=True)
class Kept:
    job_id: str = ""
    sound: bool = True
    requests: int = 0
    answered: frozenset[str] = frozenset()
    rows: frozenset[str] = frozenset()
    """Saved replies, finished steps and versions of the design."""


def kept_in(variables: dict[str, str]) -> Kept:
    """SQLite is read from a copy, so that the next process finds the files just as the killed one left them."""
    url = variables["AUTOAGENTS_DATABASE_URL"]
    with TemporaryDirectory() as copy:
        for file in Path(variables["AUTOAGENTS_HOME"]).glob("studio.db*"):
            shutil.copy(file, copy)
        engine = create_engine(postgres_url(url) if url else sqlite_url(Path(copy, "studio.db")), poolclass=NullPool)
        with engine.begin() as db:
            sound = bool(url) or db.scalar(text("PRAGMA integrity_check")) == "ok"
            if not inspect(db).has_table("calls"):
                return Kept(sound=sound)
            db.execute(workers.delete())  # in place of waiting until the dead worker's heartbeat is missed
            saved = select(calls.c.request, calls.c.reply).where(calls.c.state == "saved")
            finished = select(attempts.c.id, attempts.c.result).where(attempts.c.status == "done")
            rows = (
                row
                for query in (saved, finished, select(versions.c.number, versions.c.design))
                for row in db.execute(query)
            )
            return Kept(
                job_id=db.scalar(select(jobs.c.id).where(jobs.c.parent_id.is_(None))) or "",
                sound=sound,
                requests=len(db.execute(select(calls.c.id).where(calls.c.to_model)).all()),
                answered=frozenset(map(question, _answered_requests(db))),
                rows=frozenset(json.dumps(list(row)) for row in rows),
            )


def _answered_requests(db: Connection) -> Iterator[Json]:
    logs = defaultdict[tuple[int, str], MessageLog](MessageLog)
    for call in db.execute(select(calls).where(calls.c.to_model).order_by(calls.c.id)):
        request = logs[call.attempt_id, call.lane].read_request(call.request)
        if call.reply:
            logs[call.attempt_id, call.lane].read_reply(call.reply)
        if call.state == "saved":
            yield wire_request(request)
