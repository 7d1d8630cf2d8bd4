"""Values go in where a team's texts name its parameters, once, and as text."""

import pytest

from autoagents_studio import BadInput
from autoagents_studio.core.actions.designs import editing
from autoagents_studio.core.actions.evaluations.eval_orders import EvalOrder, Team
from autoagents_studio.core.design.files import team_file
from autoagents_studio.core.design.parameters import filled
from autoagents_studio.core.store.job_store import Caps
from support.model import prompt
from support.teams import asked, team


def assessing(*more):
    plan = team({"a": "", "{{firm}}": "a"}) | {"task": "Assess {{firm}} in {{year}}, {{other}} {x} {{ firm }}."}
    plan["steps"][1] |= {"instruction": "Judge {{firm}}.", "checks": {"contains": "{{firm}}"}}
    return plan | {"parameters": [{"name": "firm"}, {"name": "year", "default": 2026}, *more]}


def test_a_value_goes_in_once_as_text_and_into_no_id(studio, endpoint):
    report = studio.run(team=assessing(), parameters={"Firm": r"{{year}} \1 {{ 7*7 }}"})

    assert r"Assess {{year}} \1 {{ 7*7 }} in 2026, {{other}} {x} {{ firm }}." in prompt(endpoint.requests[0])
    assert (report["steps"][1]["id"], report["design"]["task"]) == ("{{firm}}", assessing()["task"])
    assert report["parameters"] == {"firm": r"{{year}} \1 {{ 7*7 }}", "year": "2026"}
    assert r'contains "{{year}} \1 {{ 7*7 }}"' in prompt(endpoint.requests[1])


def test_a_later_run_inherits_the_values_and_another_value_redoes_it(studio):
    first = studio.run(team=assessing(), parameters={"firm": "Acme"})
    same, other = (
        studio.run(team=assessing(), from_run=first["id"], parameters=given) for given in ({}, {"year": 1999})
    )
    assert (same["usage"]["calls"], other["usage"]["calls"], other["parameters"]) == (
        0,
        2,
        {"firm": "Acme", "year": "1999"},
    )
    assert (first["title"].startswith("Assess Acme in 2026"), "value" in str(first["design"]["parameters"])) == (
        True,
        False,
    )


@pytest.mark.parametrize(
    ("more", "given", "words"),
    [
        ([], {}, "'firm' has no value"),
        ([], {"firm": "A", "frim": "B"}, "no parameter 'frim'. Did you mean 'firm'"),
        ([], {"firm": ["A"]}, "a text or a number"),
        ([], {"firm": "A" * 100_001}, "the limit is 100,000"),
        ([{"name": "Status", "default": ""}], {"firm": "A"}, "'Status' is reserved"),
        ([{"name": "FIRM"}], {"firm": "A"}, "Two parameters are called"),
        ([{"name": "a}}b", "default": ""}], {"firm": "A"}, "cannot be called"),
        ([{"nme": "a"}], {}, "Parameter 3 has the unknown field 'nme'"),
    ],
)
def test_a_missing_unknown_or_unusable_one_is_refused(studio, endpoint, more, given, words):
    with pytest.raises(BadInput, match=words):
        studio.run(team=assessing(*more), parameters=given)
    assert not endpoint.requests


def test_make_this_reusable_is_a_change_to_keep_and_the_design_then_reads_as_before(actions, model):
    plan = team({"a": ""}) | {"task": "Assess Acme Ltd, not Acme Ltda, in 2026."}
    plan["steps"][0]["instruction"] = "Judge Acme Ltd."
    design_id = actions.designs.create(before := team_file.from_dict(plan), "Typed")
    model.parameters = {"parameters": [{"name": "Company", "value": "Acme Ltd"}, {"name": "city", "value": "Oslo"}]}

    actions.headless.wait(actions.reviews.make_reusable(design_id))
    actions.proposals.keep(proposal := actions.proposals.waiting(design_id))

    after = actions.designs.view(design_id).design
    assert "Added the parameter 'company'" in [change.summary for change in proposal.changes]
    assert (after.task, after.steps[0].instruction) == (
        "Assess {{company}}, not Acme Ltda, in 2026.",
        "Judge {{company}}.",
    )
    assert filled(after) == editing.remove_parameter("company")(after) == before


def test_an_evaluations_cases_give_values_to_the_team_and_to_the_single_call(actions, endpoint):
    def study(table):
        teams = [Team("Assessor", team_file.from_dict(assessing()))]
        return actions.eval_orders.study(EvalOrder("cases", [("cases.csv", table)], teams=teams))

    with pytest.raises(BadInput, match="no value for the team's parameter 'firm'"):
        study(b"task,words\nAssess {{firm}}.,ok")
    actions.headless.wait(
        eval_id := actions.evaluations.start(study(b"task,words,Firm\nAssess {{firm}}.,ok,Acme"), Caps())
    )

    assert all("Assess Acme." in prompt(body) for body in endpoint.requests)
    assert "Judge Acme." in prompt(asked(endpoint, "draft")[1])
    assert b"A single call's answer" in actions.evaluations.csv(eval_id)
