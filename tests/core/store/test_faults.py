import pytest
from sqlalchemy import event, text

from autoagents_studio import BadInput, Studio, StudioError
from autoagents_studio.core.store import Store
from support.app import free_port
from support.teams import asked, for_step, team


def test_a_full_disk_is_named_and_the_run_goes_on_once_there_is_room(endpoint, model):
    def fill_up(_, cursor, *__):  # SQLite gives the same error for this limit as for a full disk
        cursor.execute(f"PRAGMA max_page_count = {pages + 30}")

    model.draft = for_step("b", "long " * 100_000)
    with Studio() as studio:
        database = studio._store.database
        pages = database.rows(text("PRAGMA page_count"))[0][0]
        event.listen(database.engine, "before_cursor_execute", fill_up)
        report = studio.run(team=team({"a": "", "b": "a"}))
    assert report["status"] == "failed"
    assert "disk is full. Check that its disk has free space" in report["error"]
    with Studio() as studio:
        assert studio.resume(report["id"])["status"] == "done"
    assert len(asked(endpoint, step="a")) == 1


def test_a_file_that_is_no_database_is_named_and_left_alone(home):
    home.mkdir()
    (home / "studio.db").write_text("My notes. " * 100)
    with pytest.raises(StudioError, match=r"studio\.db cannot be used: file is not a database"):
        Store()
    assert (home / "studio.db").read_text() == "My notes. " * 100


@pytest.mark.parametrize("url", ["mysql://u:hunter2@host/db", "hunter2", "postgresql://u:hunter2@host:port/db"])
def test_a_wrong_database_url_is_refused_without_showing_it(monkeypatch, url):
    monkeypatch.setenv("AUTOAGENTS_DATABASE_URL", url)
    with pytest.raises(BadInput, match="should be a URL such as postgresql://") as refusal:
        Store()
    assert "hunter2" not in str(refusal.value)


def test_a_server_that_is_down_is_named_without_its_password(monkeypatch):
    monkeypatch.setenv("AUTOAGENTS_DATABASE_URL", f"postgres://u:hunter2@127.0.0.1:{free_port()}/work")
    with pytest.raises(StudioError, match=r"'work' at 127\.0\.0\.1 cannot be used.*the server is up") as refusal:
        Store()
    assert "hunter2" not in str(refusal.value)
