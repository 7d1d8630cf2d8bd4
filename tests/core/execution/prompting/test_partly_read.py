"""Nothing is cut in silence: the model is told, with the way to the rest, and so is the person."""

import re

import pytest

from support.documents import pdf
from support.endpoint import Fail, Say, in_turn
from support.model import prompt
from support.teams import asked, for_step, team

PAGE = "\n".join(["Nothing of note happened on this day at all."] * 20)


def call(tool, **arguments):
    return Say(tool_calls=[(tool, arguments)])


def offered(body):
    return [tool["function"]["name"] for tool in body.get("tools", ())]


def reading_on(tool, **arguments):
    """An agent that follows what it is told about the rest, until there is none."""

    def draft(body):
        more = re.search(r"Read on with .*?part=(\d+)", body["messages"][-1]["content"])
        return call(tool, **arguments, part=int(more[1])) if more else None

    return draft


@pytest.fixture
def report_pdf(tmp_path):
    (path := tmp_path / "report.pdf").write_bytes(pdf(*[PAGE] * 20))
    return [path]


@pytest.mark.parametrize("effort", ["quick", "standard"])
def test_an_attachment_that_is_cut_is_named_with_the_pages_read(studio, endpoint, report_pdf, effort):
    report = studio.run(team=team({"a": ""}, effort, memory_tokens=1000), attach=report_pdf)

    assert not report["verified"]
    assert report["warnings"] == ["The step 'a' read only part of the attachment 'report.pdf' (4 of 20 pages)."]
    assert offered(asked(endpoint, "draft")[0]) == ["read_file"]
    assert len(asked(endpoint, "draft")) == 1


def test_pages_that_are_read_later_count(studio, model, report_pdf):
    model.draft = in_turn(call("read_file", path="report.pdf", part=8), None)

    report = studio.run(team=team({"a": ""}, "standard", memory_tokens=1000), attach=report_pdf)

    assert "(5 of 20 pages)" in report["warnings"][0]


def test_an_attachment_that_is_read_to_its_end_leaves_no_doubt(studio, model, report_pdf):
    model.draft = reading_on("read_file", path="report.pdf")

    report = studio.run(team=team({"a": ""}, "standard", memory_tokens=1000), attach=report_pdf)

    assert (report["verified"], report["warnings"]) == (True, [])


@pytest.mark.parametrize("has_searched", [True, False])
def test_an_attachment_that_was_searched_only_warns(studio, model, report_pdf, has_searched):
    model.draft = in_turn(*[call("search_attachments", query="note")] * has_searched, None)
    design = team({"a": ""}, "standard", ["search_attachments"], memory_tokens=1200)

    report = studio.run(team=design, attach=report_pdf)

    assert report["verified"] == has_searched
    assert "'report.pdf'" in report["warnings"][0]


def test_no_tool_for_the_rest_is_offered_or_named_where_it_is_switched_off(studio, actions, endpoint, report_pdf):
    actions.toolset.permit("read_file", "deny")

    report = studio.run(team=team({"a": ""}, memory_tokens=1000), attach=report_pdf)

    assert offered(endpoint.requests[0]) == []
    assert "read_file" not in prompt(endpoint.requests[0])
    assert "4 of 20 pages" in report["warnings"][0]


def test_a_large_model_gets_a_long_attachment_whole_though_it_could_search(studio, endpoint, tmp_path):
    endpoint.answer = in_turn(Fail(400, {"error": "This model's maximum context length is 32768 tokens."}), "Done.")
    studio.run(team=team({"a": ""}))
    (contract := tmp_path / "contract.txt").write_text("The parties agree. " * 4000 + "Signed in Leeds.")

    report = studio.run(team=team({"a": ""}, tools=["search_attachments"]), attach=[contract])

    assert "Signed in Leeds." in prompt(endpoint.requests[-1])
    assert report["warnings"] == []


@pytest.mark.parametrize(("inputs", "words", "effort"), [(5, 1500, "quick"), (60, 60, "quick"), (60, 200, "standard")])
def test_each_input_that_is_cut_is_named(studio, endpoint, model, inputs, words, effort):
    model.draft = "words " * words
    plan = {f"part{number}": "" for number in range(inputs)}

    report = studio.run(team=team(plan | {"last": " ".join(plan)}, effort, memory_tokens=500))

    (warning,) = report["warnings"]
    assert not report["verified"]
    assert all(re.search(rf"'{step}' \((\d+%|none)\)", warning) for step in plan)
    assert offered(asked(endpoint, "draft", "last")[0]) == ["read_input"]


def test_an_input_can_be_read_to_its_end(studio, endpoint, model):
    rest = for_step("b", reading_on("read_input", step="a"))
    model.draft = lambda body: for_step("a", "word " * 1500 + "The end.")(body) or rest(body)

    report = studio.run(team=team({"a": "", "b": "a"}, memory_tokens=1000))

    assert "The end." in prompt(endpoint.requests[-1])
    assert report["warnings"] == []


def test_a_draft_too_long_to_be_judged_even_in_parts_is_not_verified(studio, model):
    model.draft = "word " * 250_000
    model.verdict = lambda body: Fail(400, {"error": "context window"}) if len(prompt(body)) > 60_000 else None

    report = studio.run(team=team({"a": ""}, "standard"))

    assert (report["verified"], len(report["result"].split())) == (False, 250_000)
    assert re.search(r"only part of the draft by 'Writer' \(\d+%\)", report["warnings"][0])


def test_accepting_a_step_keeps_the_warning_of_what_it_did_not_read(studio, actions, report_pdf):
    run = studio.run(team=team({"a": ""}, "standard", memory_tokens=1000), attach=report_pdf)["id"]

    actions.steering.overrule(run, "a")

    assert "4 of 20 pages" in actions.inspection.delivery(run).other_warnings[0].text


def test_the_end_of_a_long_tool_result_is_kept(studio, endpoint, model):
    model.draft = in_turn(call("run_python", code="print('noise ' * 900, '1 failed, 4 passed')"), None)

    report = studio.run(team=team({"a": ""}, "standard", ["run_python"], memory_tokens=400))

    assert all("1 failed, 4 passed\nExit status 0." in prompt(body) for body in endpoint.requests[1:])
    assert report["verified"]
    assert "a result of the tool 'run_python'" in report["warnings"][0]


def test_an_agent_that_runs_out_of_tool_turns_is_told_and_so_is_the_person(studio, endpoint, model):
    model.draft = in_turn(*(call("write_file", path=f"{number}.txt", content="x") for number in range(2)), None)

    report = studio.run(team=team({"a": ""}, tools=["write_file"], tool_turns=2))

    assert ["used all of your tool turns" in prompt(body) for body in endpoint.requests] == [False, False, True]
    assert "'tool_turns'" in report["warnings"][0]


@pytest.mark.parametrize(("tools", "advice"), [(["run_python"], "attachments/sales.csv"), ([], "read_file gives")])
def test_a_table_that_is_too_long_is_described(studio, endpoint, tmp_path, tools, advice):
    rows = "".join(f"shop {number};{number}\n" for number in range(5000))
    (table := tmp_path / "sales.csv").write_text(f"shop;takings\n{rows}")

    report = studio.run(team=team({"a": ""}, tools=tools), attach=[table])

    told = prompt(endpoint.requests[0])
    assert all(text in told for text in ("5,000 rows", "takings", "whole number", "shop 1", advice))
    assert "shop 9" not in told
    assert "'sales.csv' (under 1%)" in report["warnings"][0]


@pytest.mark.parametrize(
    ("code", "verified"),
    [
        ("import pandas; print(pandas.read_csv('sales.csv').takings.sum())", True),
        ("import pathlib; print(sum(len(path.read_text()) for path in pathlib.Path('attachments').iterdir()))", True),
        ("print('attachments/sales.csv')", False),
        ("open('sales.csv').no_such_method()", False),
    ],
)
def test_a_table_that_code_computed_on_only_warns_and_may_be_cited(studio, model, tmp_path, code, verified):
    (table := tmp_path / "sales.csv").write_text("takings\n" + "12345678\n" * 5000)
    model.draft = in_turn(call("run_python", code=code), "It is a lot [sales.csv, lines 2-5001].")

    report = studio.run(team=team({"a": ""}, "standard", ["run_python"], step_rounds=1), attach=[table])

    assert report["verified"] == verified
    assert "'sales.csv'" in report["warnings"][-1]


def test_a_later_step_that_is_only_told_of_a_computed_table_is_named_in_the_warnings(studio, model, tmp_path):
    counting = Say(tool_calls=[("run_python", {"code": "print(len(open('attachments/c.csv').readlines()))"})])
    model.draft = for_step("count", lambda body: "Counted." if body["messages"][-1]["role"] == "tool" else counting)
    (sheet := tmp_path / "c.csv").write_text("id,comment\n" + "1,the bus was late and dirty again\n" * 900)

    report = studio.run(team=team({"count": "", "themes": "count"}, tools=["run_python"]), attach=[sheet])

    assert any("'themes'" in warning and "read only part" in warning for warning in report["warnings"])
