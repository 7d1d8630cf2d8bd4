"""A run is a build: a rerun redoes what an edit touches, and nothing else."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autoagents_studio import Studio
from autoagents_studio.core.actions.runs.runs import RunOptions
from autoagents_studio.core.design.graph import Graph
from autoagents_studio.core.design.model import Design
from support.endpoint import Say
from support.model import instruction
from support.strategies import designs, edited, seeded
from support.teams import asked, for_step, outputs, team

UNEVEN = {"A": "", "B": "A", "C": "A", "F": "A", "D": "C", "E": "D", "G": "B F", "H": "E G"}


def reused(report):
    return {step["id"] for step in report["steps"] if step["reused"]}


def runnable(design):
    """Without attachments, which nobody supplied, and with plan adaptation off."""
    steps = [step.but(attachments=()) for step in design.steps]
    return design.but(attachments=(), steps=steps, settings=design.settings.but(plan_changes=0))


def affected(old: Design, new: Design):
    """Worked out from the two designs alone, apart from the engine's keys."""

    def told(design, step):
        agents = [agent.but(id="") for agent in design.agents_of(step)]
        return design.task, design.settings.but(parallel=1), step.but(agents=()), agents

    before = {step.id: told(old, step) for step in old.steps}
    touched = [step.id for step in new.steps if before.get(step.id) != told(new, step)]
    return {*touched, *(later for id_ in touched for later in Graph(new.steps).descendants(id_))}


@settings(seeded, max_examples=25)
@given(data=st.data())
def test_a_rerun_equals_a_fresh_run_and_calls_no_unaffected_step(studio, actions, endpoint, data):
    def run(design, earlier=None):
        run_id = actions.runs.start(design, RunOptions(), earlier)
        actions.headless.wait(run_id)
        return studio.show(run_id)

    old = runnable(data.draw(designs(max_steps=6)))
    new = runnable(data.draw(edited(old, most=2)))
    first = run(old)
    forecast = actions.runs.forecast(new, first["id"])

    rerun, fresh = run(new, first["id"]), run(new)

    assert rerun["status"] == "done"
    assert outputs(rerun) == outputs(fresh)
    assert {call.step for call in actions.inspection.calls(rerun["id"])} == affected(old, new) == set(forecast.redo)
    assert not reused(fresh)


def test_editing_one_step_redoes_it_and_its_descendants_and_the_old_run_stays(studio, endpoint):
    design = team(UNEVEN)
    first = studio.run(team=design)
    design["steps"][2]["instruction"] = "Do C better."
    endpoint.requests.clear()

    second = studio.run(team=design, from_run=first["id"])

    assert [instruction(body) for body in endpoint.requests] == ["Do C better.", "Do D.", "Do E.", "Do H."]
    assert reused(second) == {"A", "B", "F", "G"}
    assert studio.show(first["id"]) == first


def test_another_model_redoes_every_step_in_a_new_run_but_none_in_the_same_run(studio, endpoint, monkeypatch):
    first = studio.run(team=team({"a": "", "b": "a"}), max_calls=1)
    monkeypatch.setenv("AUTOAGENTS_MODEL", "other")

    with Studio() as other:
        assert other.run(from_run=first["id"])["usage"]["calls"] == 2
        assert other.resume(first["id"], max_calls=9)["usage"]["calls"] == 2


@pytest.mark.parametrize(("text", "kept"), [("Same.", {"a", "b"}), ("Changed.", {"a"})])
def test_an_attachment_redoes_only_the_steps_that_get_it(studio, tmp_path, text, kept):
    design = team({"a": "", "b": "a"})
    design["steps"][0]["attachments"], design["steps"][1]["attachments"] = ["one.txt"], ["two.txt"]
    for name in ("one.txt", "two.txt"):
        (tmp_path / name).write_text("Same.")
    first = studio.run(team=design, attach=[tmp_path / "one.txt", tmp_path / "two.txt"])
    (tmp_path / "two.txt").write_text(text)

    assert reused(studio.run(team=design, from_run=first["id"], attach=[tmp_path / "two.txt"])) == kept


def test_files_are_taken_over_with_their_steps(studio, endpoint, model, tmp_path):
    writing = Say(tool_calls=[("write_file", {"path": "kept.txt", "content": "Kept."})])
    model.draft = for_step("a", lambda body: None if body["messages"][-1]["role"] == "tool" else writing)
    design = team({"a": "", "b": "a"}, tools=["write_file"])
    first = studio.run(team=design)
    design["steps"][1]["inputs"] = "All of it."

    studio.run(team=design, from_run=first["id"], out=tmp_path / "out")

    assert (tmp_path / "out" / "kept.txt").read_text() == "Kept."
    assert len(asked(endpoint, step="a")) == 2
