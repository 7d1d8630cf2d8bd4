"""What a job does is the same in this process on SQLite and through the queue on PostgreSQL."""

import threading

import pytest
from sqlalchemy import select

from autoagents_studio.core.actions.headless import Order
from autoagents_studio.core.store.job_store import Caps
from autoagents_studio.core.store.sql_tables import request_slots
from support.endpoint import Fail, Say, in_turn
from support.teams import asked, for_step, statuses, team, until

pytestmark = pytest.mark.usefixtures("either_database")


def test_a_task_is_drafted_run_and_rerun_with_only_the_changed_step(studio, endpoint):
    first = studio.run("Write a note \0 with {odd} text.")
    assert (first["status"], first["verified"], first["usage"]["calls"]) == ("done", True, 10)
    assert first["design"]["task"] == "Write a note \0 with {odd} text."
    first["design"]["steps"][-1]["instruction"] = "Write it anew."
    second = studio.run(team=first["design"], from_run=first["id"])
    assert [step["reused"] for step in second["steps"]] == [True, True, False]
    assert [run["id"] for run in studio.runs()] == [second["id"], first["id"]]
    assert "Write it anew." in studio.actions().exports.html(second["id"])


def test_a_cap_a_failure_and_a_question_each_stop_it_and_nothing_is_repeated(studio, endpoint, model):
    question = Say(tool_calls=[("ask_user", {"question": "Which colour?"})])
    file = Say(tool_calls=[("write_file", {"path": "a.txt", "content": "x\0y"})])
    model.draft = for_step("c", in_turn(Fail(401), question, file, "Blue it is."))
    report = studio.run(team=team({"a": "", "b": "", "c": "a b"}, tools=["ask_user", "write_file"]), max_calls=1)
    assert (report["status"], len(endpoint.requests)) == ("paused", 1)
    assert studio.resume(report["id"], max_calls=20)["status"] == "failed"
    assert [waiting["text"] for waiting in studio.resume(report["id"])["waiting"]] == ["Which colour?"]
    report = studio.resume(report["id"], answer="Blue")
    assert (report["result"], report["files"], len(endpoint.requests)) == ("Blue it is.", ["a.txt"], 6)


def test_a_cancel_closes_the_call_in_flight_and_a_deleted_run_leaves_nothing(studio, actions, endpoint, model):
    model.draft = for_step("b", Say("Never whole.", hold=threading.Event()))
    run_id = actions.headless.start_run(Order(team=team({"a": "", "b": "a", "c": "b"})), Caps())
    until(lambda: asked(endpoint, step="b"))
    studio.cancel(run_id)
    until(lambda: endpoint.dropped)
    assert statuses(studio.show(run_id)) == {"a": "done", "b": "pending", "c": "pending"}
    actions.library.delete_run(run_id)
    assert (studio.runs(), asked(endpoint, step="c")) == ([], [])


def test_runs_share_the_endpoints_limit_and_a_small_one_ends_first(studio, store, actions, endpoint, model):
    actions.configuration.set_calls_at_once(2)
    gate = threading.Event()
    model.draft = Say("Done.", hold=gate)
    big = actions.headless.start_run(Order(team=team(dict.fromkeys("abcdefghijkl", ""))), Caps())
    until(lambda: endpoint.at_once == 2)
    small = actions.headless.start_run(Order(team=team({"small": ""})), Caps())
    until(lambda: store.database.rows(select(request_slots).where(request_slots.c.job_id == small)))
    gate.set()
    actions.headless.wait(big)
    assert (studio.show(small)["status"], endpoint.most_at_once) == ("done", 2)
    assert endpoint.requests.index(asked(endpoint, step="small")[0]) <= 4


def test_an_allowance_pauses_a_persons_runs_even_after_they_delete_some(studio, endpoint):
    admin, ann = studio.actions("root@example.org"), studio.actions("ann@example.org", is_admin=False)

    def run():
        run_id = ann.headless.start_run(Order(team=team({"a": ""}, output_tokens=256)), Caps())
        ann.headless.wait(run_id)
        return ann.exports.report(run_id)

    ann.library.delete_run(run()["id"])
    used = ann.accounts.mine().tokens
    assert used > 0
    admin.accounts.allow("*", used + 10, None)
    report = run()
    assert (report["status"], len(endpoint.requests)) == ("paused", 1)
    assert f"allowance of {used + 10} tokens. It has used {used} tokens." in report["notice"]
    assert report["notice"].endswith("An administrator can raise it in Settings.")
    admin.accounts.allow(" Ann@Example.org", 100_000, None)
    ann.runs.resume(report["id"])
    ann.headless.wait(report["id"])
    assert ann.exports.report(report["id"])["status"] == "done"
