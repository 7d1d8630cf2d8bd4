"""Real `autoagents worker` processes. Each has a home folder of its own, as on a machine of its own."""

import os
import signal
import threading
from contextlib import ExitStack

import pytest

from autoagents_studio.core.actions.headless import Order
from autoagents_studio.core.store.job_store import Caps
from support.command import started
from support.endpoint import Say, in_turn
from support.teams import asked, for_step, outputs, team, until

pytestmark = pytest.mark.usefixtures("postgres")


@pytest.fixture
def hire(endpoint, tmp_path_factory):
    with ExitStack() as workers:

        def hire(**variables):
            own = os.environ | {"AUTOAGENTS_HOME": str(tmp_path_factory.mktemp("worker"))} | variables
            worker = workers.enter_context(started("worker", env=own))
            assert "Taking jobs" in worker.stderr.readline()
            return worker

        yield hire


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM], ids=["killed", "stopped"])
def test_a_lost_workers_run_goes_on_in_another_with_its_files(studio, actions, endpoint, model, hire, how):
    write = for_step("a", in_turn(Say(tool_calls=[("write_file", {"path": "a.txt", "content": "A"})]), "Wrote."))
    hang = for_step("b", in_turn(Say("Lost.", hold=threading.Event()), "Kept."))
    model.draft = lambda body: write(body) or hang(body)
    first = hire()
    run_id = actions.headless.start_run(Order(team=team({"a": "", "b": "a"}, tools=["write_file"])), Caps())
    until(lambda: asked(endpoint, step="b"))
    hire()
    first.send_signal(how)
    until(lambda: studio.show(run_id)["status"] == "done")
    assert (studio.show(run_id)["result"], actions.exports.files(run_id)["a.txt"]) == ("Kept.", b"A")
    assert len(endpoint.requests) == 4


def test_a_stalled_worker_that_wakes_writes_nothing_and_works_on(studio, actions, endpoint, model, hire):
    late, current = threading.Event(), threading.Event()
    model.draft = for_step("a", in_turn(Say("Late.", hold=late), Say("Current.", hold=current)))
    first = hire()
    run_id = actions.headless.start_run(Order(team=team({"a": "", "b": "a"})), Caps())
    until(lambda: endpoint.requests)
    second = hire()
    first.send_signal(signal.SIGSTOP)
    until(lambda: len(endpoint.requests) == 2)
    late.set()
    first.send_signal(signal.SIGCONT)
    until(lambda: len(studio._store.workers.alive()) == 2)
    current.set()
    until(lambda: studio.show(run_id)["status"] == "done")
    second.terminate()
    assert second.wait() == 0
    assert studio.run(team=team({"z": ""}))["status"] == "done"
    assert outputs(studio.show(run_id))["a"] == "Current."
    assert [call.state for call in actions.inspection.calls(run_id)] == ["interrupted", "saved", "saved"]


def test_a_worker_that_is_set_for_another_endpoint_sends_nothing(studio, endpoint, hire):
    hire(OPENAI_BASE_URL=endpoint.url.replace("127.0.0.1", "localhost"))
    report = studio.run(team=team({"a": ""}))
    assert (report["status"], endpoint.requests) == ("failed", [])
    assert "Give the app and every worker the same variables" in report["error"]
