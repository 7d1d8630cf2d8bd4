"""Several agents in one step. A typed choice says what a turn is, so a remark is never the output."""

import pytest

from support.endpoint import Say, in_turn
from support.model import prompt
from support.teams import asked, reviewed

MEMO = "We should buy the tool."


def choosing(choice, remarks=""):
    return {"remarks": remarks, "choice": choice}


def purposes(endpoint):
    return [body.purpose for body in endpoint.requests]


@pytest.mark.parametrize("effort", ["quick", "standard"])
def test_a_comment_is_answered_by_the_author(studio, model, endpoint, effort):
    model.draft = in_turn(MEMO, f"{MEMO} It costs 900.")
    model.review = in_turn(choosing("comment", "Der Preis fehlt."), choosing("rewrite"))

    report = studio.run(team=reviewed(effort))

    answer = prompt(asked(endpoint, "draft")[1])
    assert all(text in answer for text in ("You are Writer.", "A comment by Reviewer", "Der Preis fehlt.", MEMO))
    assert (report["result"], report["warnings"]) == (f"{MEMO} It costs 900.", [])


@pytest.mark.parametrize("remarks", ["No changes needed.", "Einverstanden.", "I agree, but it is dull.", ""])
def test_an_agreement_in_any_words_leaves_the_authors_draft(studio, model, endpoint, remarks):
    model.draft, model.review = MEMO, choosing("agree", remarks)
    report = studio.run(team=reviewed("standard"))
    assert (report["result"], report["verified"], purposes(endpoint)) == (MEMO, True, ["draft", "review", "verdict"])


@pytest.mark.parametrize("text", ["Approved: the leave of Ann.", "REJECTED claims rose.", "Buy it."])
def test_a_rewrite_becomes_the_draft_however_it_reads(studio, model, endpoint, text):
    model.draft, model.review = in_turn(MEMO, text), choosing("rewrite", "It is vague.")
    assert studio.run(team=reviewed("quick"))["result"] == text
    assert all(part in prompt(endpoint.requests[-1]) for part in ("You are Reviewer.", "It is vague."))


def test_an_objection_that_nobody_follows_or_judges_is_warned_of(studio, model):
    model.draft, model.review = MEMO, in_turn(choosing("comment", "No price."), choosing("keep", "It needs none."))
    report = studio.run(team=reviewed("quick"))
    assert report["result"] == MEMO
    assert "Reviewer objected, and the draft stayed as it was: No price." in report["warnings"][0]


def test_a_reviewer_tries_the_work_with_its_tools_before_it_chooses(studio, model, endpoint):
    plan = reviewed("quick")
    plan["agents"][1]["tools"] = ["list_files"]
    model.draft = in_turn(MEMO, Say(tool_calls=[("list_files", {})]), "No file was saved.")
    model.review = choosing("agree")

    assert studio.run(team=plan)["result"] == MEMO
    assert all(text in prompt(endpoint.requests[-1]) for text in ("used the tool list_files", "No file was saved."))
