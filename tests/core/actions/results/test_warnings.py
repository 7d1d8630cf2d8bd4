"""A result's doubts go wherever it goes, and only a figure that the person brought in is theirs."""

import io
import re

import docx
import pypdfium2
import pytest

from autoagents_studio.core.actions.evaluations.eval_orders import EvalOrder
from autoagents_studio.core.text.figures import mark_figures
from autoagents_studio.core.views import Caps, Upload
from support.endpoint import Say, in_turn
from support.model import PLAN, prompt
from support.teams import asked, for_step, team

MEMO = "The rent is $1,400, and the fine is $987,654."


@pytest.fixture
def lease(tmp_path):
    (tmp_path / "lease.txt").write_text("The rent is 1400 a month.")
    return tmp_path / "lease.txt"


@pytest.fixture
def run_id(studio, model, lease):
    model.draft = MEMO
    return studio.run(team=team({"a": "", "b": "a"}, "standard"), attach=[lease])["id"]


def text_of(file):
    if file.suffix == ".docx":
        return "\n".join(one.text for one in docx.Document(io.BytesIO(file.read_bytes())).paragraphs)
    if file.suffix == ".pdf":
        return "\n".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(file.read_bytes()))
    return re.sub("<.*?>", "", file.read_text("utf-8"))


def marked_in(file):
    if file.suffix == ".docx":
        runs = (run for one in docx.Document(io.BytesIO(file.read_bytes())).paragraphs for run in one.runs)
        return {run.text for run in runs if run.font.highlight_color}
    if file.suffix == ".pdf":
        page = pypdfium2.PdfDocument(file.read_bytes())[0]
        shapes = page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_PATH])
        return {page.get_textpage().get_text_bounded(*one.get_bounds()).strip(" .") for one in shapes} - {""}
    return set(re.findall(r"\S+(?= \(unsourced\))|(?<=>)[^<>]+(?=</mark>)", file.read_text("utf-8")))


@pytest.mark.parametrize("ending", [".docx", ".pdf", ".md", ".html"])
def test_an_export_marks_and_lists_an_unsourced_figure(studio, run_id, tmp_path, ending):
    studio.export(run_id, file := tmp_path / f"memo{ending}")
    assert MEMO.removesuffix(".") in text_of(file)
    assert marked_in(file) == {"$987,654"}
    assert "Check 1 figure not found in the sources: $987,654." in text_of(file)


def test_every_download_lists_it(actions, run_id):
    exports = actions.exports
    for text in (exports.markdown(run_id), exports.files(run_id)["result.md"].decode(), exports.html(run_id)):
        assert "not found in the sources: $987,654." in text


def test_an_export_words_its_warnings_for_a_reader_who_does_not_know_the_app(studio, model, tmp_path):
    model.draft = in_turn(Say(tool_calls=[("list_files", {})]), "Done.")
    report = studio.run(team=team({"a": ""}, tools=["list_files"], tool_turns=1))
    studio.export(report["id"], file := tmp_path / "memo.md")
    assert "tool_turns" in report["warnings"][0]
    assert ("may be unfinished" in file.read_text(), "tool" in file.read_text()) == (True, False)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is 450kg, or `450`.", "It is 450kg!, or `450`."),
        ("By 450-12-31, 450 €. See [a.pdf, p. 450].", "By 450-12-31!, 450 €!. See [a.pdf, p. 450]."),
        ("**450** and 4500\n\n```\n450\n```", "**450!** and 4500\n\n```\n450\n```"),
    ],
)
def test_a_label_follows_the_whole_word_and_stays_out_of_code_and_citations(text, expected):
    assert mark_figures(text, ["450"], "!") == expected


@pytest.mark.parametrize("question", ["What is the fine?", "Where is $987,654 from? Is it $55,555?"])
def test_an_answer_lists_the_figures_that_the_runs_sources_lack(studio, actions, model, run_id, question):
    model.draft = "The rent is $1,400. The fine is $987,654, or $55,555."
    assert studio.ask(run_id, question)["warnings"] == ["Check 2 figures not found in the sources: $987,654; $55,555."]
    assert actions.questions.about(run_id)[0].marks.figures == ("$987,654", "$55,555")


def test_an_answer_about_a_run_without_attachments_may_repeat_its_figures_but_not_add_any(studio, model):
    model.draft = in_turn("Charge $250.", "It says $250, so $3,000 a year.")
    answer = studio.ask(studio.run(team=team({"a": ""}))["id"], "How much?")
    assert answer["warnings"] == ["Check 1 figure not found in the sources: $3,000."]


def test_a_single_calls_figures_are_checked_as_the_teams_are(studio, actions, model, run_id):
    model.single = MEMO
    actions.headless.wait(single := actions.comparisons.start_baseline(run_id))
    assert studio.show(single)["figures_to_check"] == studio.show(run_id)["figures_to_check"] == ["$987,654"]


CHANGES = {
    "output": lambda steering, run, text: steering.edit_output(run, "b", f"{MEMO} {text}"),
    "earlier output": lambda steering, run, text: steering.edit_output(run, "a", f"{MEMO} {text}"),
    "output twice": lambda steering, run, text: steering.edit_output(
        steering.edit_output(run, "b", f"{MEMO} Really."), "b", f"{MEMO} {text}"
    ),
    "memory": lambda steering, run, text: steering.edit_memory(run, "b", f"{MEMO} {text}"),
    "note": lambda steering, run, text: steering.send_back(run, "b", f"Where is $987,654 from? {text}"),
    "revision": lambda steering, run, text: steering.revise_result(run, f"Where is 987654 from? {text}"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_figure_that_the_person_keeps_or_quotes_stays_marked_and_one_that_they_add_is_theirs(
    studio, actions, model, run_id, change
):
    model.draft = f"{MEMO} The deposit is $2,800."
    report = studio.resume(CHANGES[change](actions.steering, run_id, "The deposit is $2,800."))
    assert ("$2,800" in report["result"], report["figures_to_check"]) == (True, ["$987,654"])


def test_a_figure_that_a_tool_gave_stays_sourced_after_an_edit(studio, actions, model, lease):
    model.draft = in_turn(Say(tool_calls=[("run_python", {"code": "print(12 * 1400)"})]), "A year is 16,800.")
    run = studio.run(team=team({"a": ""}, tools=["run_python"]), attach=[lease])["id"]
    assert studio.resume(actions.steering.edit_output(run, "a", "One year is 16,800."))["figures_to_check"] == []


def test_a_figure_that_the_planner_put_into_the_plan_is_no_source_in_any_later_run(
    studio, actions, model, endpoint, lease
):
    model.plan, model.draft = {"steps": [PLAN[0] | {"instruction": "State the fine of $987,654."}]}, MEMO
    report = studio.run("Write a memo.", attach=[lease])
    revised = studio.resume(actions.steering.revise_result(report["id"], "Shorter."))
    assert "fine of $987,654" in prompt(asked(endpoint, "draft")[0])
    assert report["figures_to_check"] == revised["figures_to_check"] == ["$987,654"]


def test_a_change_of_plan_does_not_make_a_figure_sourced_but_the_persons_own_instruction_does(studio, model, lease):
    plan = team({"a": "", "b": "a"}, "standard")
    plan["steps"][0]["instruction"], model.draft = "Do a.", f"{MEMO} Interest is 7.5%."
    plan["agents"][0]["constraints"] = "Interest is 7.5%."
    model.verdict = for_step("a", {"verdict": "pass", "feedback": "", "digest": "A.", "plan": "change"})
    model.adaptation = {"reason": "A fine.", "steps": [{"id": "b", "instruction": "Explain the $987,654."}]}
    report = studio.run(team=plan, attach=[lease])
    assert (report["design"]["steps"][1]["instruction"], report["figures_to_check"]) == (
        "Explain the $987,654.",
        ["$987,654"],
    )


def test_a_file_that_an_earlier_steps_model_typed_is_no_source(studio, model, lease):
    calls = [("write_file", {"path": "n.csv", "content": "fine\n987654"})], [("read_file", {"path": "n.csv"})]
    model.draft = in_turn(Say(tool_calls=calls[0]), "Saved.", Say(tool_calls=calls[1]), MEMO)
    plan = team({"a": "", "b": "a"}, tools=["write_file", "read_file"])
    assert studio.run(team=plan, attach=[lease])["figures_to_check"] == ["$987,654"]


def test_an_answer_that_repeats_an_agents_figure_is_no_source_for_it(studio, model, lease):
    model.draft = in_turn(Say(tool_calls=[("ask_user", {"question": "Is it $987,654?"})]), f"{MEMO} Add $2,800.")
    paused = studio.run(team=team({"a": ""}, tools=["ask_user"]), attach=[lease])
    assert studio.resume(paused["id"], answer="Where is $987,654 from? Add $2,800.")["figures_to_check"] == ["$987,654"]


def test_a_field_that_the_output_does_not_state_is_listed(studio, model, lease):
    plan = team({"a": ""})
    plan["steps"][0]["fields"] = {"rent": "number", "fine": "number"}
    model.draft, model.fields = "The rent is $1,400.", {"rent": 1400, "fine": 987654}
    assert studio.run(team=plan, attach=[lease])["figures_to_check"] == ["987654"]


@pytest.mark.parametrize(
    "result", ["It is `$987,654`, not `$1`.", "```\nFine  $987,654", "[about $987,654, see lease.txt] <!--"]
)
def test_an_amount_is_listed_wherever_it_stands_and_the_list_is_never_swallowed(studio, model, lease, tmp_path, result):
    model.draft = result
    studio.export(studio.run(team=team({"a": ""}), attach=[lease])["id"], file := tmp_path / "memo.docx")
    paragraphs = [(one.style.name, one.text) for one in docx.Document(str(file)).paragraphs]
    at = paragraphs.index(("Heading 2", "Before you rely on this"))
    assert paragraphs[at + 1][1] == "Check 1 figure not found in the sources: $987,654."


def test_an_answer_carries_the_faults_of_the_work_that_it_repeats(studio, model):
    model.draft = "In May."
    model.verdict = {"verdict": "revise", "feedback": "The date is wrong.", "digest": "", "plan": "keep"}
    (warning,) = studio.ask(studio.run(team=team({"a": ""}, "standard"))["id"], "When?")["warnings"]
    assert "The date is wrong." in warning


def test_an_evaluations_rows_carry_their_doubts(actions, model):
    model.single = MEMO
    attachments = actions.eval_orders.attachments([Upload("lease.txt", b"The rent is 1400.")])
    order = EvalOrder("cases", [("c.csv", b"task,words\nWrite.,rent")], attachments=attachments)
    actions.headless.wait(id_ := actions.evaluations.start(actions.eval_orders.study(order), Caps()))
    assert b"not found in the sources: $987,654." in actions.evaluations.csv(id_)
