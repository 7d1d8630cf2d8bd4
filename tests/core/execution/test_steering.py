import threading

import pytest

from autoagents_studio import BadInput, Studio
from autoagents_studio.core.actions.runs.runs import RunOptions
from autoagents_studio.core.design.files import team_file
from autoagents_studio.core.llm.halts import Answer
from autoagents_studio.core.store.job_kinds import RunSpec
from support.endpoint import Say
from support.model import prompt
from support.teams import asked, for_step, outputs, statuses, team, until

FORK = {"a": "", "side": "", "b": "a", "end": "b side"}


@pytest.fixture
def settled(studio, actions):
    def settled(run):
        actions.headless.wait(run)
        return studio.show(run)

    return settled


@pytest.fixture
def begin(actions):
    def begin(design, **options):
        run = actions.runs.start(team_file.from_dict(design), RunOptions(**options))
        actions.headless.wait(run)
        return run

    return begin


def done(report):
    return [id_ for id_, status in statuses(report).items() if status == "done"]


def test_one_step_at_a_time(actions, endpoint, begin, settled):
    run = begin(team(FORK), stepwise=True)
    assert not endpoint.requests

    for count in range(1, 5):
        actions.runs.resume(run, one_step=True)
        assert done(settled(run)) == list(FORK)[:count]
    assert settled(run)["status"] == "done"


def test_a_breakpoint_holds_its_step_while_other_branches_go_on(studio, begin, settled):
    run = begin(team(FORK), breakpoints={"b"})

    assert statuses(settled(run)) == {"a": "done", "side": "done", "b": "waiting", "end": "pending"}
    assert studio.resume(run)["status"] == "done"


def test_an_edited_memory_is_what_the_model_gets(studio, actions, endpoint, begin, settled):
    run = begin(team(FORK, "thorough"), breakpoints={"b"})
    assert "Extract for" in actions.inspection.step(run, "b").trace.memory[0].text

    assert actions.steering.edit_memory(run, "b", "The sky is green.") == run
    assert not asked(endpoint, "draft", "b")
    assert studio.resume(run)["status"] == "done"

    told = prompt(asked(endpoint, "draft", "b")[0])
    assert "The sky is green." in told
    assert "Extract for" not in told
    assert len(asked(endpoint, "extract", "b")) == 1


def test_an_edited_output_makes_a_new_paused_run_that_redoes_only_what_follows(studio, actions, endpoint, begin):
    run = begin(team(FORK, "standard"))
    before = studio.show(run)
    endpoint.requests.clear()

    fork = actions.steering.edit_output(run, "a", "My own words.")

    assert (studio.show(fork)["status"], endpoint.requests) == ("paused", [])
    assert list(actions.inspection.redone(fork)) == ["a", "b", "end"]
    report = studio.resume(fork)
    assert (outputs(report)["a"], report["verified"]) == ("My own words.", True)
    assert "My own words." in prompt(asked(endpoint, "draft", "b")[0])
    assert "New digest" in prompt(asked(endpoint, "draft", "end")[0])
    assert not asked(endpoint, "draft", "a") + asked(endpoint, step="side")
    assert studio.show(run) == before


def test_an_edit_follows_into_reruns_until_its_step_changes_and_is_then_flagged(studio, actions, begin):
    design = team(FORK)
    edited = studio.resume(actions.steering.edit_output(begin(design), "b", "My own words."))
    design["steps"][3]["inputs"] = "Everything."
    kept = studio.run(team=design, from_run=edited["id"])
    design["steps"][0]["inputs"] = "Nothing."
    outdated = studio.run(team=design, from_run=kept["id"])

    assert outputs(kept)["b"] == "My own words."
    assert outputs(outdated)["b"] != "My own words."
    assert actions.inspection.step(outdated["id"], "b").stale_steering.output == "My own words."
    assert outputs(studio.resume(actions.steering.reapply_edits(outdated["id"], "b")))["b"] == "My own words."


def test_a_step_that_is_sent_back_sees_its_draft_and_the_note(studio, actions, endpoint, begin, settled):
    run = begin(team(FORK), breakpoints={"end"})
    draft = outputs(settled(run))["a"]

    assert actions.steering.send_back(run, "a", "Shorter, please.") == run

    assert done(settled(run)) == ["side"]
    studio.resume(run)
    assert all(text in prompt(asked(endpoint, "draft", "a")[1]) for text in (draft, "Shorter, please."))
    assert statuses(settled(run))["end"] == "waiting"


def test_steering_a_running_step_drops_its_call(studio, actions, endpoint, model, settled):
    model.draft = for_step("b", Say("Never ends.", hold=threading.Event()))
    run = actions.runs.start(team_file.from_dict(team(FORK)), RunOptions())
    until(lambda: asked(endpoint, step="b"))

    actions.steering.edit_output(run, "b", "Done by hand.")

    assert settled(run)["status"] == "paused"
    assert outputs(studio.resume(run))["b"] == "Done by hand."
    until(lambda: endpoint.dropped == 1)


def test_feedback_on_the_result_starts_a_revision_of_the_last_step(actions, endpoint, begin, settled):
    revision = actions.steering.revise_result(begin(team(FORK)), "Add a greeting.")

    assert settled(revision)["usage"]["calls"] == 2
    assert [body.purpose for body in endpoint.requests[-2:]] == ["revision_scope", "draft"]
    assert "Add a greeting." in prompt(endpoint.requests[-1])


def test_overruling_a_verdict_costs_nothing(studio, actions, model, begin):
    model.verdict = for_step("a", {"verdict": "revise", "feedback": "No."})
    run = begin(team(FORK, "standard"))

    actions.steering.overrule(run, "a")

    again = studio.run(from_run=run)
    assert (again["verified"], again["warnings"], again["usage"]["calls"]) == (True, [], 0)


def test_an_overrule_does_not_pass_to_another_models_output(studio, actions, model, begin, monkeypatch):
    model.verdict = {"verdict": "revise", "feedback": "No."}
    actions.steering.overrule(run := begin(team({"a": ""}, "standard")), "a")

    monkeypatch.setenv("AUTOAGENTS_MODEL", "another")
    with Studio() as other:
        again = other.run(from_run=run)

    assert (again["verified"], again["steps"][0]["verdict"]) == (False, "unverified")


def test_an_overrule_does_not_outlive_the_result_that_it_accepted(studio, actions, model, begin):
    model.verdict = for_step("a", {"verdict": "revise", "feedback": "No."})
    run = begin(team({"a": "", "b": "a"}, "standard"), breakpoints={"b"})
    actions.steering.overrule(run, "a")

    actions.steering.edit_memory(run, "a", "A fact.")
    actions.steering.discard_edits(run, "a")

    assert studio.resume(run)["steps"][0]["verdict"] == "unverified"


def test_an_address_that_the_person_gave_is_no_false_citation(studio, actions, model, begin):
    design = team({"a": "", "b": "a"}, "standard")
    design["steps"][1]["expected_output"] = "It ends with https://shop.test/app."
    design["agents"][0]["constraints"] = "Link to https://shop.test/terms."
    model.draft = for_step("b", "See https://shop.test/app, https://shop.test/terms and https://shop.test/mine.")
    run = begin(design, breakpoints={"b"})

    actions.steering.edit_memory(run, "b", "My page is https://shop.test/mine.")

    assert studio.resume(run)["verified"]


def test_only_unfinished_steps_of_a_paused_run_can_be_edited(studio, actions, endpoint, begin):
    run = begin(team(FORK), breakpoints={"b"})

    actions.steering.edit_step(run, "end", {"instruction": "End it well."})
    with pytest.raises(BadInput, match="Edit and rerun"):
        actions.steering.edit_step(run, "a", {"instruction": "Too late."})
    with pytest.raises(BadInput, match="cycle"):
        actions.steering.edit_step(run, "b", {"needs": ["end"]})

    assert "End it well." in studio.resume(run)["result"]


@pytest.mark.parametrize("approved", [True, False])
def test_a_change_of_plan_waits_for_the_person(actions, endpoint, model, begin, settled, approved):
    model.verdict = for_step("a", {"verdict": "pass", "plan": "change"})
    model.adaptation = {"reason": "A surprise.", "steps": [{"id": "b", "instruction": "Do it otherwise."}]}
    run = begin(team(FORK, "standard"), spec=RunSpec(plan_changes_wait=True))
    [question] = actions.control.progress(run).questions
    assert (question.text, question.detail["changes"][0]["after"]) == ("A surprise.", "Do it otherwise.")
    assert done(settled(run)) == ["side"]

    actions.control.answer(run, question.id, Answer(approved=approved))

    assert ("otherwise" in outputs(settled(run))["b"]) == approved
    assert len(asked(endpoint, "adaptation")) == len(asked(endpoint, "draft", "a")) == 1
