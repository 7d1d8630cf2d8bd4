"""What the person does to a run has no cost or effect beyond the one that they asked for."""

import pytest

from autoagents_studio.core.llm.halts import Answer
from support.endpoint import Say, in_turn
from support.model import prompt
from support.run_page import settled
from support.teams import asked, outputs, statuses, team

CHAIN = {"a": "", "b": "a", "c": "b"}


def answered_run(actions, model):
    """Its step asks the person, writes a file and lists it."""
    turns = [
        ("ask_user", {"question": "Which garden?"}),
        ("write_file", {"path": "plan.txt", "content": "Roses."}),
        ("list_files", {}),
    ]
    model.draft = in_turn(*(Say(tool_calls=[call]) for call in turns), "Planned.", None)
    run_id = settled(actions, team({"a": ""}, tools=[name for name, _ in turns]))
    (question,) = actions.control.progress(run_id).questions
    actions.control.answer(run_id, question.id, Answer(text="The one by the river."))
    actions.headless.wait(run_id)
    return run_id


@pytest.mark.parametrize("edit", ["edit_output", "edit_memory", "send_back"])
@pytest.mark.parametrize("was_run", [False, True])
def test_discarding_an_edit_brings_back_the_stored_results(studio, actions, endpoint, edit, was_run):
    first = studio.run(team=team(CHAIN, "standard"))
    edited = getattr(actions.steering, edit)(first["id"], "b", "Mine.")
    if was_run:
        studio.resume(edited)
    endpoint.requests.clear()

    report = studio.show(actions.steering.discard_edits(edited, "b"))

    assert (report["status"], outputs(report), endpoint.requests) == ("done", outputs(first), [])


def test_discarding_an_edit_within_a_paused_run_pays_only_for_what_was_left(either_database, studio, actions):
    run_id = settled(actions, team(CHAIN), breakpoints={"c"})
    before = studio.show(run_id)
    actions.steering.edit_output(run_id, "a", "Mine.")

    actions.steering.discard_edits(run_id, "a")

    assert outputs(studio.show(run_id)) == outputs(before)
    actions.runs.set_breakpoint(run_id, "c", False)
    assert studio.resume(run_id)["usage"]["calls"] == 3


def test_a_step_that_is_sent_back_keeps_the_answer_the_tool_results_and_the_files(studio, actions, model, endpoint):
    run_id = answered_run(actions, model)
    for note in ("Shorter.", "Friendlier."):
        report = studio.resume(run_id := actions.steering.send_back(run_id, "a", note))

        told = prompt(endpoint.requests[-1])
        assert [told.count(text) for text in ("The one by the river.", "Roses.", "list_files", note)] == [1] * 4
        assert (report["files"], report["usage"]["calls"]) == (["plan.txt"], 1)


def test_the_persons_answer_outlasts_an_edit_of_the_memory_or_the_output(studio, actions, model, endpoint):
    run_id = answered_run(actions, model)
    studio.resume(actions.steering.edit_memory(run_id, "a", "It is May."))
    assert "The one by the river." in prompt(endpoint.requests[-1])

    edited = actions.steering.edit_output(run_id, "a", "My plan.")
    studio.resume(actions.steering.send_back(edited, "a", "Tidy it."))
    assert all(text in prompt(endpoint.requests[-1]) for text in ("The one by the river.", "My plan."))


def test_editing_the_memory_keeps_the_output_that_the_person_wrote(studio, actions):
    run_id = actions.steering.edit_output(settled(actions, team(CHAIN)), "b", "Mine.")
    actions.steering.edit_memory(run_id, "b", "A fact.")
    assert outputs(studio.resume(run_id))["b"] == "Mine."
    assert actions.inspection.step(run_id, "b").memory_text == "A fact."


def test_an_edit_that_a_cancelled_run_never_used_is_named_by_the_run_that_does(studio, actions):
    cancelled = settled(actions, team(CHAIN), breakpoints={"c"})
    actions.steering.edit_output(cancelled, "b", "Mine.")
    studio.cancel(cancelled)

    report = studio.run(from_run=cancelled)

    assert report["warnings"] == ["The step 'b' uses an edit from an earlier run, where you edited its output."]
    assert list(map(str, actions.inspection.delivery(report["id"]).other_warnings)) == report["warnings"]


def test_deleting_runs_leaves_the_calls_of_what_was_taken_over(either_database, studio, actions):
    first = settled(actions, team(CHAIN, "standard"))
    copies = [actions.library.duplicate_run(first) for _ in range(2)]
    calls = [step["calls"] for step in actions.exports.full_record(first)["steps"]]

    for deleted, left in ((first, copies[0]), (copies[0], copies[1])):
        actions.library.delete_run(deleted)

        assert [step["calls"] for step in actions.exports.full_record(left)["steps"]] == calls
        assert len(actions.inspection.step(left, "a").exchanges) == 2
        assert actions.inspection.inherited(left).calls == 6
        assert actions.inspection.shares(left) == actions.inspection.calls(left) == []


def test_an_edit_can_still_be_discarded_for_nothing_after_a_run_in_between_is_deleted(studio, actions):
    between = studio.resume(actions.steering.edit_output(settled(actions, team(CHAIN)), "b", "Mine."))["id"]
    copy = actions.library.duplicate_run(between)
    actions.library.delete_run(between)
    assert studio.show(actions.steering.discard_edits(copy, "b"))["status"] == "done"


def test_the_calls_of_a_step_include_those_before_it_was_sent_back(studio, actions, endpoint):
    run_id = settled(actions, team(CHAIN, "standard"), breakpoints={"b"})
    studio.resume(actions.steering.send_back(run_id, "a", "Shorter."))
    detail = actions.inspection.step(run_id, "a")
    assert len(detail.earlier_exchanges + detail.exchanges) == len(asked(endpoint, step="a")) == 4


def test_a_rerun_keeps_the_pace_and_the_breakpoints(studio, actions, model):
    stepped = settled(actions, team(CHAIN), stepwise=True)
    stopped = settled(actions, team(CHAIN), breakpoints={"c"})
    for run_id, waiting in ((stepped, "a"), (stopped, "c")):
        studio.resume(run_id)
        actions.headless.wait(again := actions.runs.again(run_id))
        assert statuses(studio.show(again))[waiting] == "waiting"
    assert statuses(studio.resume(actions.steering.edit_output(stopped, "a", "Mine.")))["c"] == "waiting"
