"""What the Run and Design pages say of a run is true, and what they offer costs only what they say."""

import pytest

from autoagents_studio.core.actions.runs.runs import RunOptions
from autoagents_studio.core.store.job_kinds import RunSpec
from autoagents_studio.core.store.job_store import Caps
from autoagents_studio.ui import session
from support.run_page import opened, press, settled, words
from support.teams import for_step, team

CHAIN = {"a": "", "b": "a", "c": "b"}


@pytest.fixture(autouse=True)
def _app_has_the_studio(studio, monkeypatch):
    monkeypatch.setattr(session, "studio", lambda: studio)


@pytest.fixture
def design_id(actions):
    return actions.designs.create(actions.headless.checked(team(CHAIN)), "Typed")


def approved(actions, design_id, **options):
    actions.headless.wait(run_id := actions.runs.approve(design_id, 1, RunOptions(**options)))
    return run_id


def test_what_the_person_accepted_is_not_called_verified(studio, actions, model):
    model.verdict = for_step("a", {"verdict": "revise", "feedback": "No."})
    run_id = settled(actions, team(CHAIN, "standard"))
    press(opened("run", id=run_id, step="a"), "Accept as it is")
    copy = actions.library.duplicate_run(run_id)

    for shown in (words(opened("run", id=run_id)), actions.exports.html(run_id)):
        assert "Done, 1 output accepted by you" in shown
    assert "Kept, accepted by you" in words(opened("run", id=copy, step="a"))
    assert studio.show(run_id)["verified"]


def test_a_step_that_read_part_of_its_material_is_not_called_verified_and_can_be_accepted(studio, tmp_path):
    (tmp_path / "long.txt").write_text("A line of the log.\n" * 2000)
    run_id = studio.run(team=team({"a": ""}, "standard", memory_tokens=200), attach=[tmp_path / "long.txt"])["id"]
    app = opened("run", id=run_id, step="a")
    said = ("Done, not all verified", "Passed on part of its material", "This step read only part of the attachment")
    assert [text for text in said if text not in words(app).replace(":gray[]", "")] == []
    press(app, "Accept as it is")
    assert all(text in words(app) for text in ("1 output accepted by you", "read only part"))


def test_the_calls_tab_also_lists_the_calls_from_before_an_edit(studio, actions):
    run_id = settled(actions, team(CHAIN), breakpoints={"b"})
    studio.resume(actions.steering.send_back(run_id, "a", "Shorter."))
    app = opened("run", {f"run {run_id} part": "Calls"}, id=run_id, step="a")
    assert sum("Writes a draft" in fold.label for fold in (*app.status, *app.expander)) == 2


def test_a_run_whose_earlier_run_is_gone_shows_no_error(studio, actions):
    revision = actions.steering.revise_result(settled(actions, team(CHAIN)), "Shorter.")
    actions.headless.wait(revision)
    studio._store.jobs.change(revision, origin_id="deleted")  # as release 0.1.0 left it
    app = opened("run", id=revision)
    assert not app.error
    assert "Open the earlier run" not in [button.label for button in app.button]


def test_the_design_page_says_that_the_edit_of_a_cancelled_run_will_be_used(studio, actions, design_id):
    run_id = approved(actions, design_id, breakpoints={"c"})
    actions.steering.edit_output(run_id, "b", "Mine.")
    studio.cancel(run_id)
    assert "use your edits from the last one:** 'b' (you edited its output)" in words(opened("design", id=design_id))


def test_a_rerun_from_the_design_page_keeps_the_options(studio, actions, design_id):
    chosen = {"spec": RunSpec(person="present"), "caps": Caps(calls=40), "breakpoints": {"b"}}
    approved(actions, design_id, **chosen)
    press(opened("design", id=design_id), "Approve and run")
    latest, _ = studio.runs()
    assert actions.runs.options_of(latest["id"]) == RunOptions(**chosen)


def test_a_design_that_was_changed_elsewhere_is_not_run_unseen(studio, actions, design_id):
    app, design = opened("design", id=design_id), actions.designs.view(design_id).design
    actions.designs.edit(design_id, design, lambda old: old.but(task="Write a poem."))
    press(app, "Approve and run")
    assert ("changed elsewhere" in words(app), studio.runs()) == (True, [])


def test_going_on_follows_the_run_again(actions):
    run_id = settled(actions, team(CHAIN), stepwise=True)
    app = opened("run", id=run_id, step="c")
    press(app, "Next step")
    assert "step" not in app.query_params


def test_next_step_in_a_stale_tab_pays_for_no_second_step(actions, endpoint):
    run_id = settled(actions, team(CHAIN), stepwise=True)
    for tab in [opened("run", id=run_id) for _ in range(2)]:
        press(tab, "Next step")
        actions.headless.wait(run_id)
    assert len(endpoint.requests) == 1


@pytest.mark.parametrize("effort", ["quick", "standard"])
def test_the_estimate_after_an_edited_output_counts_the_calls_that_it_makes(studio, actions, effort):
    plan = team({"a": ""}, effort)
    plan["steps"][0]["fields"] = {"total": "number"}
    edited = actions.steering.edit_output(studio.run(team=plan)["id"], "a", "The total is 7.")

    rest = actions.inspection.remaining(edited)

    assert (
        rest.low.calls == rest.high.calls == studio.resume(edited)["usage"]["calls"] == (1 if effort == "quick" else 2)
    )
