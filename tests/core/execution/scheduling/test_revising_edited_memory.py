"""A revision that changes a step's input, where the person has replaced that step's memory."""

import pytest

from support.model import prompt
from support.teams import asked, for_step, team


@pytest.fixture
def edited(studio, actions, model, endpoint):
    first = studio.run(team=team({"a": "", "b": "a"}, "standard"))["id"]
    run_id = studio.resume(actions.steering.edit_memory(first, "b", "My own memory."))["id"]
    model.draft = for_step("a", "The revised input.")
    endpoint.requests.clear()
    return run_id


@pytest.fixture
def waiting(studio, actions, model, endpoint, edited):
    model.revision_scope = {"reason": "The facts change.", "touched": ["a"]}
    actions.headless.wait(run_id := actions.steering.revise_result(edited, "Use other facts."))
    report = studio.show(run_id)
    assert (report["status"], [one["kind"] for one in report["waiting"]]) == ("paused", ["memory"])
    assert [body.purpose for body in endpoint.requests] == ["revision_scope"]
    return run_id


def test_the_revised_input_is_handed_over_if_the_person_says_so(studio, endpoint, waiting):
    report = studio.resume(waiting, answer="yes")

    (told,) = map(prompt, asked(endpoint, "draft", "b"))
    assert ("The revised input." in told, "My own memory." in told) == (True, False)
    assert (report["verified"], report["waiting"], len(asked(endpoint, "revision_scope"))) == (True, [], 1)


def test_an_input_that_nobody_would_get_is_not_paid_for(studio, endpoint, waiting):
    report = studio.resume(waiting, answer="no")

    assert "My own memory." in prompt(asked(endpoint, "draft", "b")[0])
    assert (report["status"], asked(endpoint, step="a")) == ("done", [])


def test_after_a_revision_an_edited_memory_still_gives_way_to_a_new_input(studio, actions, endpoint, edited):
    actions.headless.wait(revised := actions.steering.revise_result(edited, "Shorter."))
    studio.resume(actions.steering.edit_output(revised, "a", "A new input."))

    assert "A new input." in prompt(asked(endpoint, "draft", "b")[-1])
