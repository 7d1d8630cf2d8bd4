"""The verdict sees the work, and warnings travel."""

import re

import pytest

from support.endpoint import Fail, Say, in_turn
from support.model import prompt
from support.teams import asked, for_step, reviewed, team

REVISE = {"verdict": "revise", "feedback": "The sum is wrong."}
MEMO = "We should buy the tool, because it costs less over three years and is ready in two weeks. " * 3


def python(code):
    return Say(tool_calls=[("run_python", {"code": code})])


def saving(path, text):
    return Say(tool_calls=[("write_file", {"path": path, "content": text})])


def test_the_verdict_and_read_file_get_a_word_file_as_a_person_opens_it(studio, model, endpoint):
    made = python("import docx; d = docx.Document(); d.add_paragraph('Total ' + str(6 * 7)); d.save('memo.docx')")
    model.draft = in_turn(made, Say(tool_calls=[("read_file", {"path": "memo.docx"})]), "See the memo.")

    studio.run(team=team({"a": ""}, "standard", ["run_python", "read_file"]))

    assert "Total 42" in asked(endpoint, "draft")[-1]["messages"][-1]["content"]
    assert re.search(r'"memo.docx". Opened, it reads:\n<work>\nTotal 42', prompt(asked(endpoint, "verdict")[0]))


@pytest.mark.parametrize(("totals", "is_flagged"), [("1 failed, 2 passed", True), ("3 passed", False)])
def test_a_claim_that_tests_pass_is_held_against_their_last_run(studio, model, totals, is_flagged):
    model.draft = in_turn(python(f"print('=== {totals} in 0.02s ===')"), "Ran them.", "Done. **Alles grün!**")
    model.verdict = for_step("b", {"claims": [{"quote": "Alles grün", "says": "tests_pass"}], "verdict": "pass"})
    report = studio.run(team=team({"a": "", "b": "a"}, "standard", ["run_python"], step_rounds=1))
    assert report["verified"] != is_flagged
    assert ("It says that the tests pass, and their last run failed." in str(report["warnings"])) == is_flagged


@pytest.mark.parametrize("in_a_file", [False, True])
@pytest.mark.parametrize("ending", ["The end.", "WRONG SUM"])
def test_long_work_is_judged_in_parts_up_to_its_last_word(studio, model, endpoint, in_a_file, ending):
    def verdict(body):
        if len(prompt(body)) > 60_000:
            return Fail(400, {"error": "context window"})
        return REVISE if "WRONG SUM" in prompt(body) else None

    long = "word " * 50_000 + ending
    model.draft, model.verdict = in_turn(*([saving("a.md", long), "Saved."] if in_a_file else [long])), verdict

    report = studio.run(team=team({"a": ""}, "standard", ["write_file"], step_rounds=1))

    assert any(ending in prompt(body) for body in asked(endpoint, "verdict"))
    assert (report["verified"], "The sum is wrong" in str(report["warnings"])) == (
        ending == "The end.",
        ending != "The end.",
    )


def test_a_file_too_long_for_that_is_named_with_its_share_and_not_paid_for(studio, model, endpoint):
    model.draft = in_turn(python("open('big.txt', 'w').write('word ' * 400_000)"), "Saved.")
    report = studio.run(team=team({"a": ""}, "standard", ["run_python"]))
    assert (report["verified"], len(asked(endpoint, "verdict"))) == (False, 1)
    assert "read only part of 'big.txt' (1%)" in report["warnings"][0]


def test_a_false_citation_in_a_written_file_is_flagged(studio, model, tmp_path):
    (notes := tmp_path / "notes.md").write_text("# Costs\nLow.")
    model.draft = in_turn(saving("memo.md", "Low [notes.md, Costs]. Safe [notes.md, Risks]."), "Saved.")
    (warning,) = studio.run(team=team({"a": ""}, tools=["write_file"]), attach=[notes])["warnings"]
    assert "The citation [notes.md, Risks] in memo.md matches nothing" in warning


def test_later_steps_are_told_which_input_is_unverified_and_why(studio, model, endpoint):
    model.verdict = for_step("a", REVISE)
    studio.run(team=team({"a": "", "b": "", "c": "a b"}, "standard", step_rounds=1))
    told = prompt(asked(endpoint, "draft", "c")[0])
    assert re.findall(r'step "(\w)" is unverified.*\n.*\n(.*)', told) == [("a", "The sum is wrong.")]


@pytest.mark.parametrize(("task", "is_flagged"), [("Add up.", True), ("Show how <think> is used.", False)])
def test_thoughts_further_on_in_a_draft_are_flagged(studio, model, task, is_flagged):
    model.draft = "Sure.\n<think>I could invent it.</think>\nIt is 4."
    assert studio.run(task, team=team({"a": ""}, "standard"))["verified"] != is_flagged


def test_a_failed_run_of_tests_is_warned_of_whatever_the_draft_says(studio, model):
    model.draft = in_turn(python("print('1 failed, 4 passed in 0.1s')"), "It is ready.")
    assert studio.run(team=team({"a": ""}, tools=["run_python"]))["warnings"] == ["The last run of tests failed."]


def test_figures_are_marked_in_an_earlier_steps_file_and_a_typed_file_vouches_for_none(studio, model, tmp_path):
    (tmp_path / "given.txt").write_text("Revenue is 100 dollars.")
    reading = Say(tool_calls=[("read_file", {"path": "n.csv"})])
    model.draft = in_turn(saving("memo.txt", "$987,654"), "Saved.", saving("n.csv", "4500"), reading, "USD4500 of 100")
    report = studio.run(
        team=team({"a": "", "b": "a"}, tools=["write_file", "read_file"]), attach=[tmp_path / "given.txt"]
    )
    assert report["figures_to_check"] == ["USD4500", "$987,654"]


def test_an_export_names_the_runs_documents_and_lists_what_they_cite(studio, actions, model, tmp_path):
    (tmp_path / "given.txt").write_text("Revenue is 100 dollars.")
    model.draft = in_turn(saving("memo.md", "It is 100 [given.txt, line 1]."), "See the memo.")
    run_id = studio.run(team=team({"a": ""}, tools=["write_file"]), attach=[tmp_path / "given.txt"])["id"]
    assert re.findall(r"^- (.*)", actions.documents.data(run_id, ".md").decode(), re.M) == [
        "memo.md",
        "given.txt: line 1",
    ]


def test_the_single_call_uses_the_authors_model_and_not_the_reviewers(studio, actions, model, endpoint):
    plan, model.draft, model.review = reviewed("quick"), MEMO, {"choice": "agree"}
    plan["agents"][0]["model"], plan["agents"][1]["model"] = "strong", "cheap"
    actions.headless.wait(actions.comparisons.start_baseline(studio.run(team=plan)["id"]))
    assert [body["model"] for body in endpoint.requests] == ["strong", "cheap", "strong"]
