"""The verdict goes criterion by criterion, sees what is cited, and reads a limit that the plan forgot."""

import pytest

from autoagents_studio.core.design.files import importing, team_file, team_tables
from support.endpoint import Fail, Say, in_turn
from support.model import prompt
from support.teams import asked, for_step, team

CRITERIA = ["It names a price, in euros.", "It names a risk."]


def judging(*judged):
    return {"criteria": [{"quote": quote, "state": state} for quote, state in judged], "verdict": "pass"}


def with_criteria(effort="standard", **settings):
    plan = team({"a": ""}, effort, **settings)
    plan["steps"][0]["criteria"] = CRITERIA
    return plan


def test_a_criterion_that_is_not_met_sends_the_draft_back_whatever_the_verdict_says(studio, model, endpoint):
    model.draft = in_turn("It costs €5.", "It costs €5. It may rust.")
    model.verdict = in_turn(
        judging(("costs €5", "met"), ("", "missing")), judging(("costs €5", "met"), ("may rust", "met"))
    )

    report = studio.run(team=with_criteria())

    assert "Not met: It names a risk. The work lacks it." in prompt(asked(endpoint, "draft")[1])
    assert report["verified"]
    assert report["steps"][0]["criteria"] == [
        {"text": CRITERIA[0], "met": True, "detail": "“costs €5.”"},
        {"text": CRITERIA[1], "met": True, "detail": "“may rust.”"},
    ]


@pytest.mark.parametrize("verdict", [{"verdict": "pass"}, judging(("It costs €9", "met"), ("It may rust", "met"))])
def test_a_pass_that_cannot_point_to_the_work_is_asked_for_once_more_and_verifies_nothing(
    studio, model, endpoint, verdict
):
    model.draft, model.verdict = "It costs €5.", verdict

    report = studio.run(team=with_criteria(step_rounds=1))

    assert (report["status"], report["verified"], len(asked(endpoint, "verdict"))) == ("done", False, 2)
    assert [one["met"] for one in report["steps"][0]["criteria"]] == [False, False]


def test_the_draft_that_meets_the_most_criteria_stands(studio, model):
    model.draft = in_turn("It costs €5.", "It is blue.")
    model.verdict = in_turn(judging(("costs €5", "met"), ("", "missing")), judging(("", "missing"), ("blue", "wrong")))
    assert studio.run(team=with_criteria(step_rounds=2))["result"] == "It costs €5."


def test_without_a_verdict_no_criterion_counts_as_met_or_missed(studio):
    assert [one["met"] for one in studio.run(team=with_criteria("quick"))["steps"][0]["criteria"]] == [None, None]


def test_long_work_may_meet_each_criterion_in_another_part(studio, model):
    def verdict(body):
        if len(prompt(body)) > 60_000:
            return Fail(400, {"error": "context window"})
        return judging(*((words, "met" if words in prompt(body) else "missing") for words in ("costs €5", "may rust")))

    model.draft, model.verdict = f"It costs €5. {'word ' * 30_000} It may rust.", verdict
    assert studio.run(team=with_criteria(step_rounds=1))["verified"]


def test_criteria_with_commas_survive_a_workbook():
    design = team_file.from_dict(with_criteria())
    assert importing.read([("team.xlsx", team_tables.to_xlsx(design))], None).design.steps == design.steps


def limited(quote, **limit):
    return {"word_limit": {"quote": quote, **limit}, "verdict": "pass"}


@pytest.mark.parametrize(("rounds", "is_verified"), [(1, False), (2, True)])
def test_the_last_verdict_reads_a_limit_that_no_step_checks(studio, model, endpoint, rounds, is_verified):
    model.draft, model.verdict = in_turn("Wort " * 400, "Kurz genug."), limited("höchstens 50 Wörter", max_words=50)

    report = studio.run("Schreibe höchstens 50 Wörter.", team=team({"a": ""}, "standard", step_rounds=rounds))

    assert (report["verified"], len(endpoint.requests)) == (is_verified, 2 * rounds)
    assert [(one["name"], one["passed"]) for one in report["steps"][0]["checks"]] == [("max_words", is_verified)]


def test_such_a_limit_holds_for_the_document_and_not_for_its_cover_note(studio, model):
    saving = Say(tool_calls=[("write_file", {"path": "memo.md", "content": "word " * 400})])
    model.draft, model.verdict = in_turn(saving, "See the memo."), limited("50 words", max_words=50)
    report = studio.run("A memo of 50 words.", team=team({"a": ""}, "standard", ["write_file"], step_rounds=1))
    assert "memo.md has 400 words" in report["warnings"][0]


@pytest.mark.parametrize("verdict", [limited("at most 5 words", max_words=5), limited("Name 30 teas", max_words=5)])
def test_a_limit_that_the_task_does_not_state_is_ignored(studio, model, verdict):
    model.draft, model.verdict = "word " * 40, verdict
    assert studio.run("Name 30 teas.", team=team({"a": ""}, "standard"))["verified"]


def test_the_verdict_sees_a_cited_passage_that_its_step_does_not_get(studio, model, endpoint, tmp_path):
    filler = "".join(f"Clause {word} is void.\n" for word in ("one", "two", "three"))
    (terms := tmp_path / "terms.txt").write_text(f"{filler}Reopening the workshop costs 9,000.\n{filler}")
    plan = team({"a": "", "b": "a"}, "standard")
    plan["steps"][1]["no_attachments"] = True
    model.draft = for_step("b", "The workshop would bring 9,000 trips [terms.txt].")

    studio.run(team=plan, attach=[terms])

    judged = prompt(asked(endpoint, "verdict", "b")[0])
    assert "The work cites [terms.txt], which says:\n<material>\nReopening the workshop costs 9,000.\n<" in judged
