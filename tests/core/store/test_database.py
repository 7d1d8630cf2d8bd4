import threading
import time

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text, update

from autoagents_studio import StudioError
from autoagents_studio.core.design.model import Attachment, Design
from autoagents_studio.core.store import Store, sql_tables
from autoagents_studio.core.store.database import StorageError, write_guard
from autoagents_studio.core.store.job_kinds import EvalSpec, RunSpec
from autoagents_studio.core.store.job_store import Superseded

pytestmark = pytest.mark.usefixtures("either_database")


def test_the_migrations_make_exactly_the_tables(store):
    with store.transaction() as connection:
        assert compare_metadata(MigrationContext.configure(connection), sql_tables.metadata) == []


def test_a_database_of_a_newer_release_is_refused_and_left_alone(store):
    store.database.write(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(StudioError, match=r"made by a newer AutoAgents Studio\. Upgrade"):
        Store()
    assert store.database.rows(text("SELECT * FROM alembic_version")) == [("9999",)]


def test_a_transaction_that_fails_saves_nothing(store):
    def half():
        with store.transaction():
            store.designs.create("", "design", "Lost", Design(), "")
            raise KeyError

    with pytest.raises(KeyError):
        half()
    assert store.designs.search("", "design", "", 10, 0) == ([], 0)


def test_writers_take_turns_so_that_no_version_is_lost(store):
    id_ = store.designs.create("", "design", "Count", Design(), "")

    def count():
        for _ in range(10):
            with store.transaction():
                design = store.designs.head(id_).design
                store.designs.append(id_, design.but(task=design.task + "x"), "You", "", ())

    writers = [threading.Thread(target=count) for _ in range(4)]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert store.designs.head(id_).design.task == "x" * 40


def test_a_search_takes_wildcards_and_quotes_as_text(store):
    for title in ("100% sure", "1000 sure", "it's"):
        store.designs.create("", "design", title, Design(), "")
    found = [[row.title for row in store.designs.search("", "design", word, 9, 0)[0]] for word in ("0%", "'", "_")]
    assert found == [["100% sure"], ["it's"], []]


def test_a_sweep_keeps_what_is_in_use_or_new_even_beside_a_nul(store):
    used, unused = store.blobs.put(b"used"), store.blobs.put(b"unused")
    design = Design(task="a\0b", attachments=[Attachment(name="a.txt", original=used, text=used)])
    id_ = store.designs.create("", "design", "a\0b", design, "a\0b")
    store.database.write(update(sql_tables.blobs).values(stored=time.time() - 7200))
    new = store.blobs.put(b"new")
    with store.blobs.sweeping():
        pass
    assert (store.blobs.get(used), store.blobs.get(new), store.designs.head(id_).design) == (b"used", b"new", design)
    with pytest.raises(StorageError, match="missing"):
        store.blobs.get(unused)


def test_a_later_claim_shuts_out_every_write_under_the_earlier_one(store):
    job = store.jobs.claim(store.jobs.create("", "Before", RunSpec()))
    store.jobs.claim(job.id)
    token = write_guard.set(lambda: store.jobs.require_claim(job))
    try:
        for write in (
            lambda: store.jobs.change(job.id, title="After"),
            lambda: store.attempts.add(job.id, "step", {}),
            lambda: store.blobs.put(b"late"),
        ):
            with pytest.raises(Superseded):
                write()
    finally:
        write_guard.reset(token)
    assert (store.jobs.find(job.id).title, store.attempts.states(job.id)) == ("Before", {})


@pytest.mark.parametrize("by_a_part", [False, True])
def test_the_time_that_a_dead_process_worked_counts_and_the_time_since_does_not(store, by_a_part):
    id_ = store.jobs.create(
        "", "Killed", EvalSpec(experiment="trivia", about=""), status="running", updated=1000, seconds=5
    )
    caller = store.jobs.create("", "Part", RunSpec(), parent_id=id_) if by_a_part else id_
    call = {"lane": "", "number": 0, "state": "saved", "to_model": True, "speaker": "", "purpose": "", "request": {}}
    attempt = store.attempts.add(caller, "step", {})
    store.database.insert(sql_tables.calls, job_id=caller, attempt_id=attempt, started=1010, ended=1040, **call)
    assert store.jobs.claim(id_).spent.seconds == 45
    assert store.jobs.claim(id_).spent.seconds == 45
