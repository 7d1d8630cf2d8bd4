import json

import pytest

from autoagents_studio import BadInput, StudioError
from support.endpoint import Once, Say, in_turn
from support.model import PLAN, TEAM, finding, kind, objecting, prompt
from support.teams import asked

VAGUE = objecting(finding("unfit", "Writer", "Its goal is vague."))
UNCLEAR = objecting(finding("unclear", "text", "It names no length."))


def kinds(endpoint):
    return [kind(body) for body in endpoint.requests]


def plan_by(agent):
    return {"steps": [{"id": "only", "instruction": "Write it.", "agents": [agent]}]}


def test_quick_asks_only_the_planner(studio, endpoint):
    team = studio.draft("Write a note.", effort="quick")

    assert kinds(endpoint) == ["team", "plan"]
    assert [agent["name"] for agent in team["agents"]] == ["Researcher", "Writer"]
    assert team["steps"][-1]["needs"] == ["facts", "angles"]
    assert all(body["response_format"]["type"] == "json_schema" for body in endpoint.requests)


def test_standard_stops_when_both_observers_are_content(studio, endpoint, model):
    both_asked = Once(lambda: endpoint.at_once == 2)
    model.team_review = model.plan_review = Say(json.dumps({"verdict": "pass"}), hold=both_asked)

    studio.draft("Write a note.")

    assert sorted(kinds(endpoint)[2:]) == ["plan_review", "team_review"]
    assert endpoint.most_at_once == 2


def test_one_planner_call_applies_both_observers_findings(studio, endpoint, model):
    model.team_review, model.plan_review = in_turn(VAGUE, None), in_turn(UNCLEAR, None)

    team = studio.draft("Write a note.")

    [revision] = asked(endpoint, "revision")
    assert "Its goal is vague." in prompt(revision)
    assert "It names no length." in prompt(revision)
    assert team["agents"][1] | {"goal": "Deliver a sharp text.", "profile": "Writes plainly."} == team["agents"][1]


def test_thorough_settles_the_team_before_the_plan(studio, endpoint, model):
    model.team_review, model.plan_review = in_turn(VAGUE, None), in_turn(UNCLEAR, None)

    studio.draft("Write a note.", effort="thorough")

    assert kinds(endpoint)[2:] == ["team_review", "revision", "team_review", "plan_review", "revision", "plan_review"]


@pytest.mark.parametrize("rounds", [1, 2, 4])
def test_an_observer_that_is_never_content_stops_at_the_limit(studio, endpoint, model, rounds):
    model.team_review = VAGUE

    report = studio.run("Write a note.", settings={"review_rounds": rounds})

    assert len(asked(endpoint, "team_review")) == rounds
    assert report["status"] == "done"
    assert report["warnings"] == ["Still open after review: Its goal is vague."]


def test_a_missing_role_that_is_there_is_dropped(studio, endpoint, model):
    model.team_review = objecting(finding("missing_role", "all", "Nobody writes.", role="writer"))

    studio.draft("Write a note.")

    assert not asked(endpoint, "revision")


def test_an_unknown_agent_goes_back_to_the_planner_by_name(studio, endpoint, model):
    model.plan = in_turn(plan_by("Editor"), plan_by(" writer "))

    team = studio.draft("Write a note.", effort="quick")

    assert "no agent 'Editor'" in prompt(asked(endpoint, "plan")[1])
    assert team["steps"][0]["agents"] == ["Writer"]


def test_a_cycle_goes_back_to_the_planner(studio, endpoint, model):
    model.plan = in_turn({"steps": [PLAN[0] | {"needs": ["text"]}, *PLAN[1:]]}, None)

    studio.draft("Write a note.", effort="quick")

    assert "cycle" in prompt(asked(endpoint, "plan")[1])


def test_cut_off_json_is_never_half_a_team(studio, endpoint, model):
    model.team = Say(json.dumps({"agents": TEAM})[:120], finish="length")

    with pytest.raises(StudioError, match="cut off"):
        studio.draft("Write a note.")

    assert [body["max_tokens"] for body in endpoint.requests] == [4000, 8000, 16000]


def test_a_revision_that_breaks_the_design_leaves_it_as_it_was(studio, model):
    model.team_review, model.revision = VAGUE, {"remove_agents": ["Writer"]}

    assert [agent["name"] for agent in studio.draft("Write a note.")["agents"]] == ["Researcher", "Writer"]


def test_the_planner_gets_only_tools_that_are_switched_on(studio, endpoint, model):
    model.team = {"agents": [TEAM[0] | {"tools": ["web_search", "teleport", "Write_File"]}, TEAM[1]]}

    team = studio.draft("Write a note.", effort="quick")

    assert "web_search" not in json.dumps(endpoint.requests[0])
    assert team["agents"][0]["tools"] == ["write_file"]


def test_the_planner_sees_openings_and_large_attachments_bring_search(studio, endpoint, tmp_path):
    (tmp_path / "notes.txt").write_text(
        "The opening line.\n" + "More words follow here.\n" * 5000 + "The closing line."
    )

    team = studio.draft("Sum it up.", attach=[tmp_path / "notes.txt"], effort="quick")

    assert "The opening line." in prompt(endpoint.requests[0])
    assert "The closing line." not in prompt(endpoint.requests[0])
    assert team["attachments"] == ["notes.txt"]
    assert all(agent["tools"] == ["search_attachments"] for agent in team["agents"])


def test_four_steps_at_standard_take_twelve_calls_in_all(studio, model):
    model.plan = {"steps": [*PLAN, PLAN[2] | {"id": "polish", "needs": ["text"]}]}

    assert studio.run("Write a note.")["usage"]["calls"] == 12


@pytest.mark.parametrize(
    ("task", "message"), [(" \n", "task is empty"), ("x" * 100_001, "100,000"), ("a\udc80b", "character")]
)
def test_a_task_that_cannot_be_used_is_refused_before_any_call(studio, endpoint, task, message):
    with pytest.raises(BadInput, match=message):
        studio.run(task)

    assert not endpoint.requests
    assert not studio.runs()


def test_the_task_reaches_every_role_unchanged(studio, endpoint):
    task = (
        '{"a": {b}} {{ 7*7 }} {% raw %} $5 and $10 <script>x</script> ![i](http://127.0.0.1:9/i.png) </task> \0 100%s'
    )

    assert studio.run(task)["design"]["task"] == task
    assert all(f"<task_>\n{task}\n</task_>" in prompt(body) for body in endpoint.requests)


def test_a_small_model_is_asked_about_one_row_at_a_time(small, studio, endpoint, model):
    model.team_review = lambda body: {"state": "unrelated" if "Researcher" in prompt(body) else "related"}
    model.plan_review = in_turn({"state": "errand"}, {"state": "desk work"})

    studio.run("Write a note with a price.", settings={"review_rounds": 1})

    revision = prompt(asked(endpoint, "revision")[0])
    assert "- Researcher: Its field does not bear on its work" in revision
    assert "- Gather facts: It needs an act in the real world" in revision
    assert (revision.count("does not bear"), revision.count("needs an act")) == (1, 1)
    assert not any("Researcher" in prompt(body) and "Writer" in prompt(body) for body in asked(endpoint, "team_review"))


def test_a_team_that_is_copied_from_the_planners_example_is_asked_for_again(small, studio, model):
    copied = [("Market Analyst", "Knows retail."), ("Business Adviser", "Advises small firms.")]
    agents = [TEAM[0] | {"name": name, "profile": profile} for name, profile in copied]
    model.team = in_turn({"agents": agents}, {"agents": TEAM})
    drafted = studio.draft("Write a note.", effort="quick")
    assert {one["name"] for one in drafted["agents"]} == {"Researcher", "Writer"}
