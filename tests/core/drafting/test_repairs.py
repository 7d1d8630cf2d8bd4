"""Code mends what rules can see in the Planner's plan, and the person is told."""

import pytest

from autoagents_studio.core.design.files import team_file
from autoagents_studio.core.design.model import Design
from support.endpoint import in_turn
from support.model import PLAN, TEAM
from support.teams import asked, for_step, team

FACTS, ANGLES, TEXT = PLAN


@pytest.fixture
def drafted(actions):
    def draft():
        id_ = actions.designs.create(Design(task="Write a note."), "Typed the task")
        actions.headless.wait(actions.reviews.draft(id_))
        told = [f"{one.problem} {one.remedy}" for one in actions.reviews.repairs(id_)]
        return {step.id: list(step.needs) for step in actions.designs.view(id_).design.steps}, told

    return draft


def test_a_sound_plan_is_left_alone(drafted):
    assert drafted() == ({"facts": [], "angles": [], "text": ["facts", "angles"]}, [])


def test_a_last_step_that_builds_on_others_gets_them_all(drafted, model):
    model.plan = {"steps": [FACTS, ANGLES, TEXT | {"needs": ["facts"]}]}

    plan, [told] = drafted()

    assert plan["text"] == ["facts", "angles"]
    assert told.endswith("'Find angles' did not reach the last step. 'Write the text' now gets it.")


@pytest.mark.parametrize("inputs", ["", "None", "The task."])
def test_parts_that_nothing_joins_get_a_step_that_assembles_them(drafted, model, inputs):
    model.plan = {"steps": [FACTS, ANGLES, TEXT | {"needs": [], "inputs": inputs}]}

    plan, [told] = drafted()

    assert list(plan.items())[-1] == ("put-it-together", ["facts", "angles", "text"])
    assert "'Put it together' was added" in told


def test_a_step_that_names_an_earlier_output_waits_for_it(drafted, model):
    model.plan = {"steps": [FACTS | {"expected_output": "The facts."}, ANGLES | {"inputs": "All the facts"}, TEXT]}

    plan, [told] = drafted()

    assert plan["angles"] == ["facts"]
    assert "did not wait" in told


@pytest.mark.parametrize("need", ["text", "interviews"])
def test_wiring_that_the_planner_does_not_put_right_is_cut(drafted, endpoint, model, need):
    model.plan = {"steps": [FACTS | {"needs": [need]}, ANGLES, TEXT]}

    plan, told = drafted()

    assert (len(asked(endpoint, "plan")), list(plan)[-1], plan["facts"]) == (2, "text", [])
    assert "no earlier step" in told[0]


def test_steps_that_keep_sharing_an_id_are_both_kept(drafted, model):
    model.plan = {"steps": [FACTS, ANGLES | {"id": "Facts"}, TEXT | {"needs": ["facts"]}]}

    assert drafted()[0] == {"facts": [], "facts-2": [], "text": ["facts", "facts-2"]}


def test_an_input_that_the_person_asks_to_drop_is_not_put_back(actions, model):
    id_ = actions.designs.create(team_file.from_dict(team({"a": "", "b": "", "z": "a b"})), "Imported")
    model.request = {"steps": [{"id": "z", "needs": ["a"]}]}

    actions.headless.wait(actions.reviews.request(id_, "The last step should not use b."))

    assert actions.proposals.waiting(id_).design.result_step.needs == ("a",)


def test_a_step_that_an_adaptation_adds_reaches_the_result(studio, model):
    model.verdict = for_step("a", {"verdict": "pass", "plan": "change"})
    model.adaptation = {"steps": [{"id": "extra", "instruction": "Do extra.", "agents": ["Writer"], "needs": ["a"]}]}

    report = studio.run(team=team({"a": "", "b": "a"}, "standard"))

    assert report["design"]["steps"][-1]["needs"] == ["a", "extra"]


def test_an_attachment_that_is_named_as_an_input_costs_no_second_call(studio, endpoint, model, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("Open on Sundays.")
    model.plan = in_turn({"steps": [FACTS | {"needs": ["Notes.txt"]}, ANGLES, TEXT]}, None)

    assert studio.draft("Write a note.", attach=[notes])["steps"][0]["needs"] == []
    assert len(asked(endpoint, "plan")) == 1


def test_an_agent_without_a_step_is_removed_and_an_unattended_run_says_so(studio, model):
    model.team = {"agents": [*TEAM, {"name": "Mascot"}]}

    report = studio.run("Write a note.")

    assert [agent["name"] for agent in report["design"]["agents"]] == ["Researcher", "Writer"]
    assert report["warnings"] == ["The plan was repaired: 'Mascot' had no step. That agent was removed."]


def test_an_answer_that_the_planner_guessed_is_left_to_the_step(studio, model, tmp_path):
    (orders := tmp_path / "orders.csv").write_text("order,amount\n1,20\n2,22\n")
    expected = "In 1,000 words for 2025, the top 20, over $5,000: the total is 1,523,800."
    model.plan = {"steps": [{"id": "sum", "instruction": "Add.", "agents": ["Writer"], "expected_output": expected}]}

    report = studio.run("Total the orders over 5000.", attach=[orders], effort="quick")

    assert report["design"]["steps"][0]["expected_output"] == expected.replace("1,523,800", "(to be worked out)")
    assert any("was expected to give 1,523,800" in warning for warning in report["warnings"])


@pytest.mark.parametrize(
    ("checks", "kept"),
    [
        ({"contains": ["moon", "Frog"], "excludes": ["frog", ","]}, {"contains": ["moon"], "excludes": [","]}),
        ({"min_words": 50, "max_words": 20, "contains": ["moon"]}, {"contains": ["moon"]}),
    ],
)
def test_a_check_that_contradicts_itself_is_dropped_with_a_note(studio, actions, model, endpoint, checks, kept):
    model.plan = {"steps": [{"id": "poem", "instruction": "Write it.", "agents": ["Writer"], "checks": checks}]}

    report = studio.run("Write 20 to 50 words on a frog and the moon.", effort="quick")

    assert actions.inspection.view(report["id"]).design.steps[0].checks.chosen() == kept
    assert [body.purpose for body in endpoint.requests].count("plan") == 1
    assert any("Those checks were dropped" in warning for warning in report["warnings"])
