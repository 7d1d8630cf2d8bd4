"""PostgreSQL goes away for a while. The test's own relay, between the product and the server, plays that."""

import json
import select
import socket
import threading
import time
from contextlib import suppress

import pytest
from sqlalchemy import make_url, text

from autoagents_studio.core.store import Store, database
from autoagents_studio.core.store.sql_journal import SqlJournal
from support.app import free_port
from support.command import autoagents, started, team_file
from support.endpoint import Say
from support.teams import asked, for_step, statuses, team, until


class Relay:
    def __init__(self, server):
        self.is_up = True
        self._server = server
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._pass_on, args=self._listener.accept()[:1], daemon=True).start()

    def _pass_on(self, client):
        with suppress(OSError), client, socket.create_connection(self._server) as server:
            while self.is_up:
                for end in select.select([client, server], [], [], 0.05)[0]:
                    if not (data := end.recv(2**16)):
                        return
                    (server if end is client else client).sendall(data)


@pytest.fixture
def relay(postgres, store, monkeypatch):
    with store.database.engine.connect() as connection:
        relay = Relay(("127.0.0.1", int(connection.scalar(text("SHOW port")))))
    url = make_url(postgres).set(host="127.0.0.1", port=relay.port)
    monkeypatch.setenv("AUTOAGENTS_DATABASE_URL", url.render_as_string(hide_password=False))
    yield relay
    relay.close()


def test_a_run_waits_for_it_and_repeats_nothing(relay, endpoint, model, tmp_path):
    model.draft = for_step("b", Say("B.", hold=(reply := threading.Event())))
    with started("run", "--team", team_file(tmp_path, team({"a": "", "b": "a", "c": "b"})), "--json") as command:
        until(lambda: asked(endpoint, step="b"))
        relay.is_up = False
        time.sleep(0.5)
        reply.set()
        time.sleep(2.5)
        relay.is_up = True
        report, errors = command.communicate(timeout=120)
    assert (command.returncode, statuses(json.loads(report))) == (0, dict.fromkeys("abc", "done"))
    assert ("Traceback" in errors, len(endpoint.requests)) == (False, 3)


def test_a_write_that_is_cut_off_costs_only_its_call(postgres, studio, endpoint, monkeypatch):
    settle, cut = SqlJournal._settle, []

    def losing_the_connection(journal, *arguments):
        if len(endpoint.requests) == 2 and not cut:
            cut.append(True)
            journal._db.write(text("SELECT pg_terminate_backend(pg_backend_pid())"))
        return settle(journal, *arguments)

    monkeypatch.setattr(SqlJournal, "_settle", losing_the_connection)
    assert studio.run(team=team({"a": "", "b": "a"}))["status"] == "done"
    assert [len(asked(endpoint, step=step)) for step in "ab"] == [1, 2]


def test_one_that_stays_away_is_named(relay, monkeypatch):
    monkeypatch.setattr(database, "OUTAGE_SECONDS", 0.3)
    store = Store()
    relay.is_up = False
    time.sleep(0.2)
    with pytest.raises(database.StorageError, match="that the server is up"):
        store.jobs.active()
    store.close()


def test_json_is_printed_even_without_a_database(monkeypatch):
    monkeypatch.setenv("AUTOAGENTS_DATABASE_URL", f"postgresql://127.0.0.1:{free_port()}/studio")
    report = json.loads(autoagents("run", "Write.", "--json", status=1).stdout)
    assert (report["status"], "cannot be used" in report["error"]) == ("failed", True)
