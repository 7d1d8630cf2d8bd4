"""Runs that release 0.1.0 left paused in the middle of a step go on, and repeat nothing that was saved.

In each, the step `a` is done. The step `b` has written notes.md, and may have asked "Which colour?".
"""

import json
from pathlib import Path

import pytest

from autoagents_studio.core.llm.halts import Answer
from support.model import kind, prompt
from support.releases import install_stored
from support.teams import asked, outputs, statuses

STORED = Path(__file__).parent / "stored" / "0.1.0" / "paused"
IDS = json.loads((STORED / "ids.json").read_bytes())
ALL_DONE = dict.fromkeys("abc", "done")


@pytest.fixture(autouse=True)
def stored(either_database, home):
    install_stored(STORED, home).engine.dispose()


def kinds(endpoint):
    return [kind(body) for body in endpoint.requests]


def tools_used(actions, name):
    return [call.purpose for call in actions.inspection.calls(IDS[name]) if not call.to_model]


def test_a_run_at_its_cap_goes_on_from_the_next_call(studio, actions, endpoint):
    report = studio.resume(IDS["cap"], max_calls=99)

    assert (statuses(report), report["files"]) == (ALL_DONE, ["notes.md"])
    assert kinds(endpoint) == ["verdict", "draft", "verdict"]
    assert tools_used(actions, "cap") == ["Uses write_file"]


@pytest.mark.parametrize(("name", "answer"), [("question", "Teal."), ("answered", None)])
def test_the_answer_to_a_question_reaches_the_model(studio, actions, endpoint, name, answer):
    report = studio.resume(IDS[name], max_calls=99, answer=answer)

    assert (statuses(report), report["files"]) == (ALL_DONE, ["notes.md"])
    assert kinds(endpoint) == ["draft", "verdict"] * 2
    assert endpoint.requests[0]["messages"][-1] | {"tool_call_id": ""} == {
        "role": "tool",
        "tool_call_id": "",
        "content": answer or "Ochre.",
    }
    assert tools_used(actions, name) == ["Uses write_file", "Uses ask_user"]


def test_the_answer_reaches_a_model_without_native_tools(studio, endpoint):
    report = studio.resume(IDS["question without native tools"], answer="Teal.")

    assert (statuses(report), kind(endpoint.requests[0])) == (ALL_DONE, "next_action")
    assert "Teal." in prompt(asked(endpoint, "draft", "b")[0])


def test_a_journal_that_no_longer_fits_hands_its_answer_and_its_file_to_a_new_attempt(studio, actions, endpoint):
    report = studio.resume(IDS["cap on the built-in model"], max_calls=99)

    assert (statuses(report), report["files"], asked(endpoint, step="a")) == (ALL_DONE, ["note.md"], [])
    told = prompt(asked(endpoint, "draft")[0])
    assert "Ochre." in told
    assert "Saved before the pause." in told
    assert tools_used(actions, "cap on the built-in model") == ["Uses write_file", "Uses ask_user"]


def test_a_change_of_plan_that_waited_is_applied(studio, endpoint):
    report = studio.resume(IDS["change of plan"], answer="yes")

    assert "Do it otherwise." in outputs(report)["b"]
    assert kinds(endpoint) == ["draft", "verdict"] * 2


@pytest.mark.parametrize(
    ("name", "first"), [("cap while drafting the team", "plan"), ("cap while revising the design", "revision")]
)
def test_drafting_goes_on_from_the_next_call(studio, endpoint, name, first):
    assert studio.resume(IDS[name], max_calls=99)["status"] == "done"
    assert kinds(endpoint)[0] == first


def test_the_answer_to_the_planners_question_reaches_it(actions, endpoint):
    job = IDS["question of the Planner"]
    [question] = actions.control.progress(job).questions

    actions.control.answer(job, question.id, Answer(text="For the board."))
    actions.headless.wait(job)

    assert "For the board." in prompt(asked(endpoint, "plan")[0])


def test_the_calls_of_that_release_still_read(actions):
    asking, wrote, *_ = actions.inspection.step(IDS["question"], "b").exchanges

    assert "Do b." in asking.request.messages[1].text
    assert [call.name for call in asking.reply.message.tool_calls] == [wrote.request.tool] == ["write_file"]
