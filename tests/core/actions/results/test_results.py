"""What is done with a result: trusting it, opening its citations, exporting it, asking about it and revising it."""

import io
import zipfile

import docx
import pypdfium2
import pytest
from PIL import Image

from autoagents_studio import BadInput
from autoagents_studio.core.design.files import team_file
from autoagents_studio.core.reports.trust import trust_points
from autoagents_studio.core.text.markdown import rendered
from autoagents_studio.core.warnings import WarningCode
from support.documents import pdf
from support.endpoint import Say, in_turn
from support.model import instruction, prompt
from support.teams import asked, for_step, team

CHART = "from PIL import Image; Image.new('RGB', (300, 200), 'teal').save('chart.png'); print(4100 + 317)"
MEMO = """# Memo

Rent is $1,400 [lease.pdf, p. 2]. The total is 4,417, which is 37% more.

| Item | Cost |
| --- | --- |
| Rent | 1400 |

![Costs](chart.png)
"""


def python(code):
    return Say(tool_calls=[("run_python", {"code": code})])


@pytest.fixture
def lease(tmp_path):
    (tmp_path / "lease.pdf").write_bytes(pdf("The parties.", "The rent is 1400.00 a month."))
    return tmp_path / "lease.pdf"


@pytest.fixture
def ran(studio, model, lease):
    def run(result=MEMO):
        model.draft = in_turn(python(CHART), "It is 4417, or 37% more.", result)
        return studio.run(team=team({"a": "", "b": "a"}, "standard", ["run_python"]), attach=[lease])

    return run


def text_of_pdf(data):
    return "\n".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(data))


def test_only_the_figure_that_a_model_made_up_is_marked_and_that_fails_nothing(ran, actions):
    report = ran()
    delivery = actions.inspection.delivery(report["id"])
    page = rendered(*actions.previews.result(delivery))

    assert (report["figures_to_check"], report["verified"]) == (["37%"], True)
    assert (page.count("<mark"), ">37%</mark>" in page, page.count('<img src="data:image/png')) == (1, True, 1)
    assert '<button class="citation">[lease.pdf, p. 2]</button>' in page
    assert "The rent is 1400.00 a month." in actions.previews.result(delivery)[1].passages["[lease.pdf, p. 2]"]
    assert [point.text for point in trust_points(actions.inspection.view(report["id"]), delivery)] == [
        "A model judged the work, and passed every step.",
        "Check 1 figure not found in the sources: 37%.",
    ]


def test_a_run_without_attachments_says_nothing_of_its_figures(studio, actions, model):
    model.draft = "It is 37%."
    run_id = studio.run(team=team({"a": ""}))["id"]
    points = trust_points(actions.inspection.view(run_id), actions.inspection.delivery(run_id))
    assert [point.text for point in points] == ["No model judged the work."]


def test_word_and_pdf_have_the_heading_the_table_the_chart_and_the_sources(ran, actions):
    run_id = ran()["id"]
    word, portable = (
        docx.Document(io.BytesIO(actions.documents.data(run_id, ".docx"))),
        actions.documents.make(run_id, ".pdf"),
    )

    assert [one.text for one in word.paragraphs if one.style.name.startswith("Heading")] == [
        "Memo",
        "Before you rely on this",
        "Sources",
    ]
    assert ([cell.text for cell in word.tables[0].rows[1].cells], len(word.inline_shapes)) == (["Rent", "1400"], 1)
    assert all(text in text_of_pdf(portable.data) for text in ("Rent is $1,400", "lease.pdf: p. 2"))
    kinds = [item.type for page in pypdfium2.PdfDocument(portable.data) for item in page.get_objects()]
    assert (kinds.count(pypdfium2.raw.FPDF_PAGEOBJ_IMAGE), portable.warning) == (1, "")


def test_a_models_text_reads_no_file_and_stays_text_in_every_format(ran, actions, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("hunter2")
    tricks = [f'#read("{secret}")', f'<img src="{secret}">', "$40 or $5", "@label"]
    blocks = [
        f"![a]({secret})",
        f"[b](file://{secret})",
        f'```{{=typst}}\n#read("{secret}")\n```',
        f"---\ninclude-before: {secret}\n---",
    ]
    run_id = ran("\n\n".join([*reversed(blocks), *tricks, "```\nnever closed"]))["id"]

    word = zipfile.ZipFile(io.BytesIO(actions.documents.data(run_id, ".docx")))
    text, page = text_of_pdf(actions.documents.data(run_id, ".pdf")), actions.documents.data(run_id, ".html").decode()

    assert [name for name in word.namelist() if b"hunter2" in word.read(name)] == []
    assert {name for name in word.namelist() if b"file://" in word.read(name)} <= {"word/document.xml"}
    assert len([name for name in word.namelist() if "media/" in name]) == page.count("<img") == 1
    assert "hunter2" not in text + page
    assert all("".join(trick.split()) in "".join(text.split()) for trick in tricks)


def test_a_character_that_no_font_has_is_warned_of(ran, actions):
    warning = actions.documents.make(ran("Größe Ελλάδα \U0001e2c0")["id"], ".pdf").warning
    assert warning.startswith("No font on this computer has \U0001e2c0, so")


def test_an_unknown_format_and_a_run_without_a_result_are_refused(studio, actions, tmp_path):
    paused = studio.run(team=team({"a": "", "b": "a"}), max_calls=1)["id"]
    for name, words in (("a.rtf", "End the file's name with .docx"), ("a.pdf", "no result yet")):
        with pytest.raises(BadInput, match=words):
            actions.documents.write(paused, tmp_path / name)


def test_an_answer_draws_on_memory_and_files_cites_them_and_changes_nothing(ran, studio, actions, model, endpoint):
    before = ran()
    model.draft = "From the lease [lease.pdf, p. 2] and a sum [step 1 a.md], not from [lease.pdf, p. 9]."

    actions.headless.wait(job_id := actions.questions.ask(before["id"], "Where is the rent from?"))

    request, answer = endpoint.requests[-1], actions.questions.find(job_id)
    assert all(
        text in prompt(request) for text in ("Where is the rent from?", "It is 4417", "# Memo", "1400.00 a month")
    )
    assert {tool["function"]["name"] for tool in request["tools"]} == {"read_file", "search_attachments"}
    assert list(answer.marks.passages.values()) == ["The rent is 1400.00 a month.", "It is 4417, or 37% more."]
    assert [warning.text for warning in answer.warnings] == [
        "The citation [lease.pdf, p. 9] matches nothing that was read."
    ]
    assert (studio.show(before["id"]), len(studio.runs()), actions.questions.about(before["id"])) == (
        before,
        1,
        [answer],
    )


def test_a_revision_redoes_what_it_touches_with_the_files_and_scripts_at_hand(studio, actions, model, endpoint):
    model.draft = for_step("chart", in_turn(python(CHART), None))
    first = studio.run(team=team({"chart": "", "risks": "", "memo": "chart risks"}, tools=["run_python"]))
    model.revision_scope, model.draft = {"touched": ["chart"]}, "Revised."
    endpoint.requests.clear()

    actions.headless.wait(run_id := actions.steering.revise_result(first["id"], "Make the chart red."))

    report, (chart, memo) = studio.show(run_id), asked(endpoint, "draft")
    assert ([step["reused"] for step in report["steps"]], report["files"]) == ([False, True, False], ["chart.png"])
    assert (instruction(chart), CHART in prompt(chart)) == ("Do chart.", True)
    assert all(text in prompt(memo) for text in ("Make the chart red.", first["result"], "Revised."))
    assert (studio.show(first["id"]), studio.run(from_run=run_id)["usage"]["calls"]) == (first, 0)


def test_attachments_that_will_not_fit_are_named_before_anything_is_spent(studio, actions, endpoint, tmp_path):
    (long := tmp_path / "long.txt").write_text("word " * 64_000)
    design = actions.inspection.view(studio.run(team=team({"a": ""}), attach=[long], max_calls=0)["id"]).design

    (notice,) = actions.runs.forecast(design).too_long

    assert notice == WarningCode.ATTACHMENTS_TOO_LONG.of(steps="'a'", share="about 10%")
    assert (endpoint.requests, actions.runs.forecast(team_file.from_dict(team({"a": ""}))).too_long) == ([], [])


def test_a_picture_that_the_reader_could_not_take_is_among_the_warnings(studio, tmp_path):
    Image.new("RGB", (300, 200), "teal").save(tmp_path / "a.png")
    document = docx.Document()
    document.add_paragraph("See the chart.")
    document.add_picture(str(tmp_path / "a.png"))
    document.save(tmp_path / "a.docx")
    (warning,) = studio.run(team=team({"a": ""}), attach=[tmp_path / "a.docx"])["warnings"]
    assert warning.startswith("The attachment 'a.docx': Not read: 1 picture")
