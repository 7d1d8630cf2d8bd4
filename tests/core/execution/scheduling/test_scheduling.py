"""When steps start and stop: inputs, failures, pauses, caps and cancelling."""

import threading

import pytest

from autoagents_studio import BadInput, Studio
from autoagents_studio.core.actions.headless import Order
from autoagents_studio.core.llm.models.endpoint import Connection, Price
from autoagents_studio.core.store.job_store import Caps
from support.endpoint import Fail, Once, Say, in_turn
from support.model import instruction
from support.teams import asked, for_step, statuses, team, until

WIDE = {**{f"s{n}": "" for n in range(10)}, "end": " ".join(f"s{n}" for n in range(10))}
REFUSED = Fail(401, {"error": {"message": "Wrong key."}})


def start(actions, design, **caps):
    return actions.headless.start_run(Order(team=design), Caps(**caps))


def test_a_step_starts_when_its_own_inputs_are_done_and_waits_for_no_wave(studio, actions, endpoint, model):
    slow = threading.Event()
    model.draft = for_step("slow", Say("Slow.", hold=slow))
    run = start(actions, team({"slow": "", "a": "", "b": "a", "c": "b", "end": "c slow"}))

    until(lambda: statuses(studio.show(run))["c"] == "done")
    assert statuses(studio.show(run)) | {"slow": "running", "end": "pending"} == statuses(studio.show(run))
    slow.set()
    actions.headless.wait(run)

    assert studio.show(run)["status"] == "done"


@pytest.mark.parametrize("parallel", [1, 3])
def test_parallel_limits_the_calls_at_once(studio, actions, endpoint, model, parallel):
    model.draft = Say("Done.", hold=(gate := threading.Event()))
    run = start(actions, team(WIDE, parallel=parallel))
    until(lambda: len([call for call in actions.control.progress(run).in_flight if call.partial]) >= parallel)

    gate.set()
    actions.headless.wait(run)

    assert (studio.show(run)["status"], endpoint.most_at_once) == ("done", parallel)


def test_text_streams_into_the_journal(actions, model):
    model.draft = Say("Streaming along nicely.", hold=threading.Event())
    run = start(actions, team({"a": ""}))

    partial = until(lambda: [call.partial for call in actions.control.progress(run).in_flight if call.partial])

    assert "Streaming along nicely.".startswith(partial[0])


def test_a_failure_blocks_only_its_descendants_and_resume_goes_on_from_there(studio, endpoint, model):
    model.draft = for_step("bad", REFUSED)

    failed = studio.run(team=team({"bad": "", "good": "", "after": "bad", "more": "good", "end": "after more"}))

    assert statuses(failed) == {"bad": "failed", "good": "done", "after": "blocked", "more": "done", "end": "blocked"}
    assert (failed["status"], failed["result"]) == ("failed", None)
    assert "API key" in failed["error"]
    model.draft = None
    assert studio.resume(failed["id"])["status"] == "done"
    assert len(asked(endpoint, step="good")) == 1


def test_one_cause_is_one_message_however_many_steps_it_stops(studio, model):
    model.draft = REFUSED

    assert studio.run(team=team(WIDE))["error"].count("API key") == 1


def test_a_passing_fault_is_shown_while_it_is_retried(actions, model):
    release = threading.Event()
    model.draft = in_turn(Fail(503, {"error": {"message": "Busy."}}, {"retry-after": "0"}), Say("Done.", hold=release))
    run = start(actions, team({"a": ""}))

    assert "Busy." in until(lambda: actions.control.progress(run).retrying)[0].error
    release.set()
    actions.headless.wait(run)
    assert actions.control.progress(run).job.spent.calls == 2


@pytest.mark.parametrize("cap", [0, 1, 4, 9])
def test_a_cap_on_calls_holds_with_parallel_steps_and_raising_it_repeats_nothing(studio, endpoint, cap):
    paused = studio.run(team=team(WIDE, "standard"), max_calls=cap)

    assert (paused["status"], len(endpoint.requests)) == ("paused", cap)
    assert "cap" in paused["notice"]
    assert studio.resume(paused["id"])["usage"]["calls"] == cap
    assert studio.resume(paused["id"], max_calls=22)["status"] == "done"
    assert len(endpoint.requests) == 22


def test_drafting_and_retries_count_against_the_cap(studio, endpoint, model):
    model.plan = in_turn(Fail(500, headers={"retry-after": "0"}), None)

    paused = studio.run("Write a note.", max_calls=4)

    assert (paused["status"], len(endpoint.requests)) == ("paused", 4)
    assert studio.resume(paused["id"], max_calls=100)["usage"]["calls"] == 11


def test_a_cap_on_tokens_is_never_passed_and_calls_in_flight_do_not_trip_it(studio, actions, endpoint, model):
    model.draft = Say("word " * 60, hold=Once(lambda: endpoint.at_once > 1))
    run = start(actions, team(WIDE, output_tokens=100), tokens=1000)
    actions.headless.wait(run)

    job = actions.control.progress(run).job
    assert job.status == "paused"
    assert 700 < job.spent.tokens <= 1000
    actions.runs.resume(run, caps=Caps())
    actions.headless.wait(run)
    assert studio.show(run)["usage"]["calls"] == 11


def test_a_cap_on_cost_needs_a_price(studio, actions, endpoint):
    with pytest.raises(BadInput, match="needs a price"):
        start(actions, team(WIDE), cost=1)

    priced = Connection(url=endpoint.url, model="scripted", prices={"scripted": Price(prompt=1000, completion=1000)})
    actions.configuration.connect(priced)
    run = start(actions, team(WIDE, output_tokens=50), cost=0.5)
    actions.headless.wait(run)

    report = studio.show(run)
    assert report["status"] == "paused"
    assert report["usage"]["cost"] == pytest.approx(
        (report["usage"]["prompt_tokens"] + report["usage"]["completion_tokens"]) / 1000
    )
    assert 0 < report["usage"]["cost"] <= 0.5


def test_a_pause_lets_the_call_in_flight_finish_and_outlives_a_restart(studio, actions, endpoint, model):
    release = threading.Event()
    model.draft = for_step("a", Say("Kept.", hold=release))
    run = start(actions, team({"a": "", "b": "a"}, "standard"))
    until(lambda: endpoint.requests)

    actions.control.pause(run)
    release.set()
    actions.headless.wait(run)
    studio.close()

    with Studio() as restarted:
        restarted.recover_jobs()
        assert (restarted.show(run)["status"], len(endpoint.requests)) == ("paused", 1)
        assert restarted.resume(run)["steps"][0]["output"] == "Kept."
    assert len(endpoint.requests) == 4


def test_cancel_from_another_studio_closes_the_calls_in_flight_and_starts_no_more(studio, actions, endpoint, model):
    model.draft = Say("Never ends.", hold=threading.Event())
    run = start(actions, team(WIDE, parallel=3))
    until(lambda: len(endpoint.requests) == 3)

    with Studio() as other:
        other.cancel(run)

    until(lambda: endpoint.dropped == 3)
    assert (studio.show(run)["status"], len(endpoint.requests)) == ("cancelled", 3)
    assert set(statuses(studio.show(run)).values()) == {"pending"}
    with pytest.raises(BadInput, match="--from"):
        studio.resume(run)


def test_work_cut_off_by_a_shutdown_is_taken_up_only_with_its_own_endpoint(
    studio, actions, endpoint, model, monkeypatch
):
    model.draft = for_step("b", Say("Never ends.", hold=threading.Event()))
    run = start(actions, team({"a": "", "b": "a"}))
    until(lambda: asked(endpoint, step="b"))
    studio.close()
    model.draft = None

    monkeypatch.setenv("OPENAI_BASE_URL", f"{endpoint.url}/elsewhere")
    with Studio() as other:
        other.recover_jobs()
        assert other.show(run)["status"] == "paused"
    monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)
    with Studio() as same:
        same.recover_jobs()
        until(lambda: same.show(run)["status"] == "done")

    assert [instruction(body) for body in endpoint.requests] == ["Do a.", "Do b.", "Do b."]


def test_two_studios_that_resume_one_run_make_each_call_once(studio, endpoint, model):
    model.draft = Say("Done.", hold=(gate := threading.Event()))
    run = studio.run(team=team(WIDE, parallel=2), max_calls=0)["id"]

    with Studio() as other:
        other.actions().runs.resume(run, caps=Caps())
        until(lambda: endpoint.at_once == 2)
        studio.actions().runs.resume(run)
        gate.set()
        assert studio.resume(run)["status"] == "done"

    assert len(endpoint.requests) == 11


def test_a_reply_that_is_cut_off_counts_with_what_had_arrived(studio, actions, model):
    model.draft = Say("word " * 3000, hold=threading.Event())
    run = start(actions, team({"a": ""}))
    until(lambda: any(call.partial for call in actions.control.progress(run).in_flight))

    studio.cancel(run)

    assert 2000 < until(lambda: studio.show(run)["usage"]["completion_tokens"]) < 3750
    assert until(lambda: actions.runs.find(run).spent.seconds) > 0


def test_a_cap_on_cost_needs_the_price_of_the_models_that_are_yet_to_draft(actions, endpoint, monkeypatch):
    monkeypatch.delenv("AUTOAGENTS_MODEL")
    priced = {"priced": Price(prompt=1, completion=1)}
    with Studio() as studio:
        connection = Connection(url=endpoint.url, model="priced", planner_model="unpriced", prices=priced)
        studio.actions().configuration.connect(connection)
        with pytest.raises(BadInput, match="needs a price"):
            studio.actions().headless.start_run(Order("Write a note."), Caps(cost=1))
