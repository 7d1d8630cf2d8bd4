"""A stopped run takes other settings for the work that is left."""

import pytest

from autoagents_studio import BadInput
from support.endpoint import Fail, Say, in_turn
from support.model import prompt
from support.run_page import settled
from support.teams import asked, for_step, outputs, team

CHAIN = {"a": "", "b": "a", "c": "b"}


def limits(requests):
    return [body.get("max_tokens") or body["max_completion_tokens"] for body in requests]


def test_a_new_budget_reaches_a_step_under_way_and_repeats_no_call(studio, endpoint):
    paused = studio.run(team=team(CHAIN, "standard"), max_calls=3)

    report = studio.resume(paused["id"], max_calls=99, settings={"output_tokens": 900})

    assert (report["status"], report["design"]["settings"]["output_tokens"]) == ("done", 900)
    assert outputs(report)["a"] == outputs(paused)["a"]
    assert limits(endpoint.requests) == [4000] * 3 + [900] * 3


def test_a_failed_run_goes_on_under_each_new_setting_in_turn(studio, model, endpoint):
    model.draft = in_turn(None, Fail(401), None, Fail(401), None)
    run_id = studio.run(team=team(CHAIN))["id"]
    studio.resume(run_id, settings={"output_tokens": 900})

    assert studio.resume(run_id, settings={"verify": True})["status"] == "done"

    assert limits(asked(endpoint, "draft")) == [4000, 4000, 900, 900, 900]
    assert len(asked(endpoint, "verdict")) == len(asked(endpoint, "verdict", "c")) == 1


def test_an_open_question_and_the_persons_edits_still_hold(studio, actions, model, endpoint):
    model.draft = for_step("b", in_turn(Say(tool_calls=[("ask_user", {"question": "When?"})]), None))
    run_id = settled(actions, team({"a": "", "b": "", "c": "a b"}, tools=["ask_user"]))
    actions.steering.edit_output(run_id, "a", "Mine.")

    report = studio.resume(run_id, answer="In May.", settings={"tool_turns": 3})

    assert (report["status"], outputs(report)["a"]) == ("done", "Mine.")
    assert [("In May." in prompt(body)) for body in asked(endpoint, step="b")] == [False, True]


def test_a_revision_keeps_the_steps_done_before_the_change_and_a_new_run_redoes_them(studio, actions):
    run_id = studio.run(team=team(CHAIN), max_calls=1)["id"]
    studio.resume(run_id, max_calls=99, settings={"output_tokens": 900})

    actions.headless.wait(revision := actions.steering.revise_result(run_id, "Shorter."))

    assert [step["reused"] for step in studio.show(revision)["steps"]] == [True, True, False]
    assert studio.run(from_run=run_id)["usage"]["calls"] == 3


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"settings": {"output_token": 900}}, "no setting 'output_token'"),
        ({"settings": {"output_tokens": 0}}, "at least 16, not '0'"),
        ({"settings": {"output_tokens": 900}, "max_calls": 1}, "below what is spent"),
    ],
)
def test_a_refusal_changes_nothing(studio, arguments, words):
    paused = studio.run(team=team(CHAIN), max_calls=2)
    with pytest.raises(BadInput, match=words):
        studio.resume(paused["id"], **arguments)
    assert studio.show(paused["id"]) == paused


def test_a_finished_run_names_the_way_to_other_settings(studio):
    with pytest.raises(BadInput, match="run --from"):
        studio.resume(studio.run(team=team(CHAIN))["id"], settings={"parallel": 2})


@pytest.mark.parametrize("is_changed_first", [True, False])
def test_a_revision_reaches_its_later_steps_whenever_the_settings_change(
    studio, actions, model, endpoint, is_changed_first
):
    run_id, other = studio.run(team=team(CHAIN), max_calls=2)["id"], {"output_tokens": 900}
    studio.resume(run_id, max_calls=99, settings=other if is_changed_first else {})
    model.revision_scope, model.draft = {"touched": ["a", "b"]}, in_turn(Fail(401), "Revised.")
    actions.headless.wait(revision := actions.steering.revise_result(run_id, "Shorter."))
    endpoint.requests.clear()

    assert studio.resume(revision, settings={} if is_changed_first else other)["status"] == "done"

    assert ["Shorter." in prompt(body) for body in endpoint.requests] == [True] * 3
