"""Database migrations. The name of each file in `versions` starts with its Alembic revision."""

import logging
import shutil
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

from sqlalchemy import inspect

from ...disk import JOB_LOCKS, is_held
from ...errors import StudioError
from ..coordination import TIMEOUT_SECONDS, WorkerStore
from ..database import REVISION, Database

FOLDER = Path(__file__).parent

log = logging.getLogger(__name__)
_alembic = threading.Lock()
"""Alembic keeps its connection in a global, so a process migrates one database at a time."""


def upgrade(database: Database, home: Path) -> None:
    """Creates or migrates the tables, in one transaction."""
    known = sorted(file.name[:4] for file in (FOLDER / "versions").glob("[0-9]*.py"))
    with database.transaction() as connection:
        current = connection.scalar(REVISION) if inspect(connection).has_table("alembic_version") else None
        if current and current not in known:
            raise StudioError(
                f"The database {database.location} was made by a newer AutoAgents Studio. "
                "Upgrade this one, or set AUTOAGENTS_HOME to another folder."
            )
        if current != known[-1]:
            if current:
                _refuse_while_in_use(database, home)
            if current and not database.is_shared:
                _back_up(Path(database.location), current)
            from alembic import command, config  # slow to import, and rarely needed

            settings = config.Config(attributes={"connection": connection})
            settings.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
            with _alembic:
                command.upgrade(settings, "head")
    database.revision = known[-1]


def _refuse_while_in_use(database: Database, home: Path) -> None:
    """Refuses to migrate under an older program, whose job would fail. An idle worker counts: it could take a job."""
    if database.is_shared and WorkerStore(database).alive():
        remedy = f"Stop its app and its workers, wait {TIMEOUT_SECONDS} seconds, and start this one again."
    elif any(map(is_held, (home / JOB_LOCKS).glob("*.lock"))):
        remedy = "Let its job finish or pause it, close that program, and start this one again."
    else:
        return
    raise StudioError(
        f"The database {database.location} has to be upgraded, but an older AutoAgents Studio is working on it. "
        f"{remedy} Nothing was changed."
    )


def _back_up(file: Path, revision: str) -> None:
    copy, draft = file.with_suffix(f".{revision}.db"), file.with_suffix(".part")
    try:
        with closing(sqlite3.connect(file)) as source, closing(sqlite3.connect(draft)) as target:
            shutil.copymode(file, draft)
            source.backup(target)
        draft.replace(copy)
    except (sqlite3.Error, OSError) as error:
        draft.unlink(missing_ok=True)
        raise StudioError(
            f"The database {file} is copied before it is upgraded, and that failed: {error}. "
            "Make room for the copy in its folder, and start again. Nothing was changed."
        ) from None
    log.warning("Upgrading the database. The old one is kept as %s, which you may delete once all is well.", copy)
