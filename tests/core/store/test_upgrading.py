"""A newer program never migrates a database under an older one that is at work, nor without a copy."""

import sqlite3
from contextlib import closing

import pytest
from filelock import FileLock
from sqlalchemy import text

from autoagents_studio import StudioError
from autoagents_studio.core.store import Store
from autoagents_studio.core.store.coordination import WorkerStore
from support import paths
from support.releases import install_stored
from support.teams import team

STORED = paths.STORED / "546ca78"


def revision_and_jobs(file):
    with closing(sqlite3.connect(file)) as database:
        return database.execute("SELECT version_num, (SELECT count(*) FROM jobs) FROM alembic_version").fetchone()


def test_an_sqlite_file_is_copied_before_it_is_migrated_and_only_then(home, caplog):
    install_stored(STORED, home).engine.dispose()
    before = revision_and_jobs(home / "studio.db")
    for _ in range(2):
        Store().close()

    assert sorted(file.name for file in home.glob("studio*")) == ["studio.0007.db", "studio.db"]
    assert revision_and_jobs(home / "studio.0007.db") == before != revision_and_jobs(home / "studio.db")
    assert caplog.text.count("studio.0007.db") == 1


def test_it_waits_until_no_other_process_has_a_job(home):
    install_stored(STORED, home).engine.dispose()
    with FileLock(home / "jobs" / "0123456789ab.lock"), pytest.raises(StudioError, match="older AutoAgents Studio"):
        Store()
    assert revision_and_jobs(home / "studio.db")[0] == "0007"
    Store().close()


def test_it_waits_until_no_worker_is_alive(postgres, home):
    workers = WorkerStore(database := install_stored(STORED, home))
    workers.heartbeat("old")
    with pytest.raises(StudioError, match="Stop its app and its workers"):
        Store()
    workers.leave("old")
    database.engine.dispose()
    Store().close()


def test_a_program_that_was_idle_meanwhile_names_the_cause_and_makes_no_call(studio, store, endpoint):
    store.database.write(text("UPDATE alembic_version SET version_num = '9999'"))
    assert "A newer AutoAgents Studio has upgraded" in studio.run(team=team({"a": ""}))["error"]
    assert endpoint.requests == []

    store.database.write(text("ALTER TABLE jobs RENAME COLUMN title TO name"))
    with pytest.raises(StudioError, match="A newer AutoAgents Studio has upgraded"):
        studio.runs()
