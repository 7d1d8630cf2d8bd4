from autoagents_studio.core.actions.designs import editing
from autoagents_studio.core.actions.runs.runs import RunOptions
from autoagents_studio.core.design.files import team_file
from support.endpoint import in_turn
from support.model import instruction
from support.teams import for_step, team


def test_a_try_runs_the_step_with_its_missing_inputs_and_the_full_run_keeps_the_latest(actions, model, endpoint):
    model.draft = for_step("b", in_turn("First.", "Second."))
    id_ = actions.designs.create(team_file.from_dict(team({"a": "", "b": "a", "c": "a", "d": "b c"})), "Typed")

    def run(**options):
        endpoint.requests.clear()
        actions.headless.wait(
            run_id := actions.runs.approve(id_, actions.designs.view(id_).version.number, RunOptions(**options))
        )
        return run_id, [instruction(body) for body in endpoint.requests]

    first, done = run(up_to="b")
    assert (done, actions.runs.labels([actions.runs.find(first)])[first]) == (["Do a.", "Do b."], "A try of 'b'")
    assert run(up_to="b")[1] == ["Do b."]
    assert [one.result.output for one in actions.inspection.tries(id_, "b")] == ["Second.", "First."]

    actions.designs.edit(id_, 1, editing.change([("c", {"instruction": "Do c well."})]))
    full, done = run()
    assert (done, actions.inspection.step(full, "b").output) == (["Do c well.", "Do d."], "Second.")
    assert [job.status for job in actions.library.runs_of(id_)] == ["done", "cancelled", "cancelled"]


def test_resuming_a_try_runs_the_rest(actions, endpoint):
    design = team_file.from_dict(team({"a": "", "b": "a"}))
    actions.headless.wait(run_id := actions.runs.start(design, RunOptions(up_to="a")))
    assert actions.runs.find(run_id).status == "paused"
    actions.headless.wait(actions.runs.resume(run_id))
    assert (actions.runs.find(run_id).status, len(endpoint.requests)) == ("done", 2)
