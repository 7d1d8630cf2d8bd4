"""A round gets closer to the checks: single sentences are edited, and the best draft stands."""

import re

import pytest

from support.endpoint import Say, in_turn
from support.model import prompt
from support.teams import asked, team

NOTICE = (
    "# Closed\n\nWe are sorry to close. The hall is being painted this week.\n\n- Use the side door.\n\n```\nx = 1\n```"
)


def checked(effort="standard", tools=(), rounds=3, **checks):
    plan = team({"a": ""}, effort, tools, step_rounds=rounds)
    plan["steps"][0]["checks"] = checks
    return plan


def sentence(body):
    return re.search(r"<(?:sentence|text)>\n(.*)\n</", prompt(body))[1]


@pytest.mark.parametrize(
    ("checks", "old", "reply", "new"),
    [
        ({"excludes": ["sorry"]}, "We are sorry to close.", '"We have to close."', "We have to close."),
        ({"contains": ["blue"]}, "The hall is being painted this week.", "It is painted blue.", "It is painted blue."),
        ({"max_words": 17}, "The hall is being painted this week.", "We are painting.", "We are painting."),
        ({"min_words": 22}, "this week.", "It will look fresh.", "this week. It will look fresh."),
    ],
)
def test_only_the_sentence_concerned_is_edited_and_then_judged(studio, model, endpoint, checks, old, reply, new):
    model.draft, model.edit = NOTICE, reply

    report = studio.run(team=checked(**checks))

    assert [body.purpose for body in endpoint.requests] == ["draft", "edit", "verdict"]
    assert (report["result"], report["verified"]) == (NOTICE.replace(old, new), True)
    assert sentence(endpoint.requests[1]).endswith(old)
    assert "# Closed" not in prompt(endpoint.requests[1])
    assert report["result"] in prompt(endpoint.requests[2])


@pytest.mark.parametrize(
    "reply",
    ["So sorry to close [notes.md].", "We close for 45 days [notes.md].", "We close.", "Sure:\nWe close [notes.md]."],
)
def test_an_edit_that_does_not_help_invents_a_figure_or_drops_a_citation_is_not_kept(studio, actions, model, reply):
    model.draft, model.edit = "We are sorry to close [notes.md].", reply

    report = studio.run(team=checked(rounds=2, excludes=["sorry"]))

    edits = [entry.ok for entry in actions.inspection.step(report["id"], "a").trace.entries if entry.kind == "edit"]
    assert (report["result"], report["verified"], edits) == (model.draft, False, [False] * 6)


def test_an_edit_may_not_trade_one_requirement_for_another(studio, model, endpoint):
    model.draft, model.edit = "Sorry, no fines apply.", in_turn("Nothing is due.", "Happily, no fines apply.")
    assert studio.run(team=checked(contains=["no fines"], excludes=["sorry"]))["result"] == "Happily, no fines apply."
    assert 'still have the exact words "no fines"' in prompt(asked(endpoint, "edit")[0])


@pytest.mark.parametrize(("rounds", "words"), [(1, 12), (2, 200)])
def test_one_round_or_a_wide_miss_gets_no_edits(studio, model, endpoint, rounds, words):
    model.draft = "Word. " * words
    studio.run(team=checked(rounds=rounds, max_words=10))
    assert [body.purpose for body in endpoint.requests] == ["draft"] * rounds


def test_the_nearest_draft_stands_with_its_files(studio, actions, model):
    def saving(words):
        return Say(tool_calls=[("write_file", {"path": "a.md", "content": "word " * words})])

    model.draft = in_turn(saving(30), "First.", saving(12), "Second.", saving(50), "Third.")

    report = studio.run(team=checked(tools=["write_file"], files=["a.md"], max_words=10))

    assert (report["result"], actions.exports.files(report["id"])["a.md"]) == ("Second.", b"word " * 12)
    assert report["warnings"] == ["The step 'a' failed a check. a.md has 12 words, and may have at most 10."]


def test_a_draft_that_met_its_checks_is_not_replaced_by_one_that_fails_them(studio, model, endpoint):
    plan = checked(rounds=2, contains=["Price"])
    plan["steps"][0]["fields"] = {"topic": "text"}
    model.draft, model.verdict = in_turn("Price: low.", "Cheap."), {"verdict": "revise", "feedback": "Too curt."}

    report = studio.run(team=plan)

    assert (report["result"], report["verified"], "Too curt." in report["warnings"][0]) == ("Price: low.", False, True)
    assert "Cheap." not in prompt(asked(endpoint, "fields")[0])


def test_choosing_an_earlier_draft_does_not_make_its_figures_the_users(studio, actions, model, tmp_path):
    (given := tmp_path / "given.txt").write_text("Revenue is 100 dollars.")
    model.draft, model.verdict = in_turn("It is 4,500.", "It is 100."), in_turn({"verdict": "revise"}, None)
    run_id = studio.run(team=team({"a": ""}, "standard"), attach=[given])["id"]
    assert studio.resume(actions.steering.edit_output(run_id, "a", "It is 4,500."))["figures_to_check"] == ["4,500"]


def test_a_draft_that_repeats_the_prompt_is_flagged_and_not_edited_past_its_checks(studio, model, endpoint):
    model.draft = "<instruction>\nDo a.\n</instruction>\nSorry."
    report = studio.run(team=checked(rounds=2, excludes=["sorry"]))
    assert (report["verified"], asked(endpoint, "edit")) == (False, [])
    assert any("It repeats the prompt" in warning for warning in report["warnings"])


def test_after_the_same_fault_twice_the_agent_starts_afresh_and_warmer(studio, model, endpoint):
    model.draft, model.verdict = "A stubborn draft.", {"verdict": "revise", "feedback": "Name a price."}

    studio.run(team=team({"a": ""}, "standard"))

    drafts = asked(endpoint, "draft")
    assert [("stubborn" in prompt(body), body.get("temperature")) for body in drafts] == [
        (False, None),
        (True, None),
        (False, 0.9),
    ]
    assert "Name a price." in prompt(drafts[2])
