"""An unfinished attempt goes on after the prompts, the model or the engine's own order of calls have changed."""

import time
from dataclasses import replace
from datetime import date, timedelta

import pytest
from sqlalchemy import Text, cast, func, select, update

from autoagents_studio import Studio
from autoagents_studio.core.llm.models.profile import ModelProfile
from autoagents_studio.core.store.sql_tables import calls, jobs
from autoagents_studio.core.tools.tool import Outcome
from autoagents_studio.core.tools.toolbox import Toolbox
from support.endpoint import Say, in_turn
from support.model import kind, prompt
from support.teams import asked, team

WRITE = Say(tool_calls=[("write_file", {"path": "a.txt", "content": "Written first."})])
ASK = Say(tool_calls=[("ask_user", {"question": "Which colour?"})])
TOOLS = ["write_file", "ask_user"]


def as_if_upgraded(store):
    """The engine now begins a step by asking for something else."""
    store.database.write(update(calls).where(calls.c.number == 0).values(reply_kind="outline"))


def test_another_model_goes_on_from_the_saved_calls_and_its_mixed_work_is_not_taken_over(studio, endpoint, monkeypatch):
    paused = studio.run(team=team({"a": ""}, "standard"), max_calls=1)
    monkeypatch.setenv("AUTOAGENTS_MODEL", "other")

    with Studio() as other:
        assert other.resume(paused["id"], max_calls=9)["usage"]["calls"] == 2
        assert other.run(from_run=paused["id"])["usage"]["calls"] == 2
    assert studio.run(from_run=paused["id"])["usage"]["calls"] == 2


@pytest.mark.parametrize("replayed_first", [False, True])
def test_on_a_mismatch_the_answer_and_the_files_reach_a_new_attempt(studio, store, endpoint, model, replayed_first):
    model.draft = in_turn(WRITE, ASK, None)
    run = studio.run(team=team({"a": ""}, tools=TOOLS))["id"]
    if replayed_first:
        studio.resume(run, answer="Teal.", max_calls=2)
    as_if_upgraded(store)

    report = studio.resume(run, answer=None if replayed_first else "Teal.", max_calls=9)

    told = prompt(endpoint.requests[-1])
    assert (report["status"], report["files"], report["usage"]["calls"]) == ("done", ["a.txt"], 3)
    assert (told.count("Teal."), told.count("Written first.")) == (1, 1)


def test_two_questions_with_the_same_answer_are_both_carried_over(studio, store, endpoint, model):
    model.draft = in_turn(ASK, Say(tool_calls=[("ask_user", {"question": "And the trim?"})]), None)
    run = studio.run(team=team({"a": ""}, tools=TOOLS))["id"]
    studio.resume(run, answer="Teal.")
    as_if_upgraded(store)

    studio.resume(run, answer="Teal.")

    assert prompt(endpoint.requests[-1]).count("Teal.") == 2


def test_a_refusal_is_carried_over_with_its_reason(studio, actions, store, endpoint, model):
    actions.toolset.permit("write_file", "ask")
    model.draft = in_turn(WRITE, None)
    run = studio.run(team=team({"a": ""}, tools=TOOLS))["id"]
    as_if_upgraded(store)

    assert studio.resume(run, answer="no, not there")["files"] == []
    assert "not there" in prompt(endpoint.requests[-1])


def test_a_call_with_outside_effects_is_not_made_again_by_the_new_attempt(studio, store, model, monkeypatch):
    sent, usual = [], Toolbox.tool

    async def send(arguments, _):
        sent.append(arguments)
        return Outcome(text="Sent.")

    monkeypatch.setattr(Toolbox, "tool", lambda box, name: replace(usual(box, name), run=send, has_side_effects=True))
    model.draft = in_turn(WRITE, WRITE, None)
    run = studio.run(team=team({"a": ""}, tools=TOOLS), max_calls=1)["id"]
    as_if_upgraded(store)

    assert (studio.resume(run, max_calls=9)["status"], len(sent)) == ("done", 1)


def test_what_was_carried_over_survives_a_pause_and_a_second_mismatch(studio, store, endpoint, model):
    model.draft = in_turn(WRITE, None)
    run = studio.run(team=team({"a": ""}, "standard", TOOLS), max_calls=1)["id"]
    for cap in (2, 9):
        as_if_upgraded(store)
        report = studio.resume(run, max_calls=cap)

    assert [kind(body) for body in endpoint.requests] == ["draft", "draft", "draft", "verdict"]
    assert (report["status"], report["files"]) == ("done", ["a.txt"])


def test_an_attempt_keeps_its_budgets_and_the_next_step_gets_the_new_ones(studio, actions, endpoint):
    run = studio.run(team=team({"a": "", "b": "a", "c": "b"}, "standard"), max_calls=3)["id"]
    actions.profiles.correct("scripted", ModelProfile(thinks=True))

    studio.resume(run, max_calls=9)

    assert [body["max_tokens"] for body in endpoint.requests] == [4000] * 4 + [16_000] * 2


def test_a_failed_attempt_gets_the_budgets_of_the_corrected_profile(studio, actions, endpoint, model):
    model.draft = lambda body: None if body["max_tokens"] > 20_000 else Say("", finish="length")
    failed = studio.run(team=team({"a": ""}))
    actions.profiles.correct("scripted", ModelProfile(thinks=True))

    assert (failed["status"], studio.resume(failed["id"])["status"]) == ("failed", "done")


def test_a_step_is_told_the_day_on_which_the_run_began(studio, store, endpoint):
    run = studio.run(team=team({"a": "", "b": "a"}, "standard"), max_calls=1)["id"]
    began = time.time() - timedelta(days=3).total_seconds()
    store.database.write(update(jobs).values(created=began))

    studio.resume(run, max_calls=9)

    assert [str(date.fromtimestamp(began)) in prompt(body) for body in asked(endpoint, step="b")] == [True, True]


@pytest.mark.parametrize("words", [20, 500])
def test_the_journal_grows_in_step_with_the_tool_turns(studio, actions, store, endpoint, model, words):
    def room(turns):
        def draft(body):
            done = sum(message["role"] == "tool" for message in body["messages"])
            path = f"{done // 2}.txt"
            writing = "write_file", {"path": path, "content": f"word{done} " * words}
            return Say(tool_calls=[("read_file", {"path": path}) if done % 2 else writing]) if done < turns else None

        model.draft = draft
        run = studio.run(team=team({"a": ""}, tools=["read_file", "write_file"], tool_turns=100))["id"]
        read_back = actions.inspection.step(run, "a").exchanges[-1].request.messages
        assert [m.text for m in read_back] == [m["content"] or "" for m in asked(endpoint)[-1]["messages"]]
        size = func.length(cast(calls.c.request, Text)) + func.length(cast(calls.c.reply, Text))
        return store.database.row(select(func.sum(size)).where(calls.c.job_id == run))[0]

    assert room(90) / room(9) < 12
