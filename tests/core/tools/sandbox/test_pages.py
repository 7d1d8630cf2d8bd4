"""A deliverable as pages: counted by a check, seen by the models, and sent as itself."""

import io
import shutil
from importlib.resources import files

import docx
import pytest

from autoagents_studio.core.errors import BadInput
from autoagents_studio.core.llm.models.profile import ModelProfile
from autoagents_studio.core.reports.trust import trust_points
from support.documents import needs_libreoffice, pdf, read
from support.endpoint import Say, in_turn
from support.model import prompt
from support.teams import asked, team

TEMPLATE = files("autoagents_studio.examples") / "contracts" / "memo template.docx"


def saving(path, data):
    return Say(tool_calls=[("run_python", {"code": f"open({path!r}, 'wb').write({data!r})"})])


def memo(breaks):
    code = "import docx\nd = docx.Document()\nd.add_paragraph('The memo itself.')\n"
    code += "d.add_page_break()\nd.add_paragraph('More.')\n" * breaks + "d.save('memo.docx')"
    return Say(tool_calls=[("run_python", {"code": code})])


def plan(path, effort="standard", **checks):
    made = team({"a": ""}, effort, ["run_python"])
    made["steps"][0]["checks"] = {"files": [path], **checks}
    return made


@needs_libreoffice
def test_a_memo_is_sent_back_until_it_fits_its_page_and_the_verdict_sees_that_page(
    studio, actions, model, endpoint, tmp_path
):
    actions.profiles.correct(actions.profiles.in_use()[0].model, ModelProfile(sees_pictures=True))
    model.draft = in_turn(memo(1), "I saved it.", memo(0), "I saved it.")
    report = studio.run(team=plan("memo.docx", max_pages=1))
    assert "memo.docx has 2 pages, and may have at most 1." in prompt(asked(endpoint, "draft")[2])
    assert (report["verified"], report["steps"][0]["checks"][1]["passed"]) == (True, True)
    for body in (asked(endpoint, "draft")[-1], *asked(endpoint, "verdict")):
        assert ("memo.docx, page 1 of 1" in prompt(body), str(body["messages"]).count("data:image/png")) == (True, 1)
    points = trust_points(actions.inspection.view(report["id"]), actions.inspection.delivery(report["id"]))
    assert "A model looked at 1 of the 1 page of memo.docx." in [point.text for point in points]

    for name in ("sent.docx", "sent.pdf", "sent.md"):
        studio.export(report["id"], tmp_path / name)
        text = read(name, (tmp_path / name).read_bytes())
        assert ("The memo itself." in text, "I saved it." in text) == (True, False)


@needs_libreoffice
def test_a_decks_slides_are_counted(studio, model):
    code = "import pptx\np = pptx.Presentation()\n"
    code += "for n in 'ab': p.slides.add_slide(p.slide_layouts[0]).shapes.title.text = n\np.save('deck.pptx')"
    model.draft = in_turn(Say(tool_calls=[("run_python", {"code": code})]), "Saved.")
    report = studio.run(team=plan("deck.pptx", "quick", max_pages=1))
    assert report["steps"][0]["checks"][1]["detail"] == "deck.pptx has 2 slides, and may have at most 1."


def test_without_libreoffice_a_pdf_is_counted_and_a_word_file_says_what_to_install(
    studio, model, endpoint, monkeypatch
):
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name, **more: None if name == "soffice" else which(name, **more))
    model.draft = in_turn(saving("memo.pdf", pdf("One.")), "Saved.", memo(0), "Saved.")
    assert studio.run(team=plan("memo.pdf", max_pages=1))["verified"]
    report = studio.run(team=plan("memo.docx", max_pages=1))
    assert (report["verified"], len(asked(endpoint, "draft"))) == (False, 4)
    assert "were not counted. Its pages need LibreOffice" in report["warnings"][0]


def test_a_word_export_takes_a_templates_styles_header_and_footer(studio, model, tmp_path):
    model.draft = "# Findings\n\n| a | b |\n| - | - |\n| 1 | 2 |"
    run_id = studio.run(team=team({"a": ""}))["id"]
    studio.export(run_id, tmp_path / "memo.docx", template=TEMPLATE)
    document = docx.Document(io.BytesIO((tmp_path / "memo.docx").read_bytes()))
    (section,) = document.sections
    assert ("THE BAKERY" in section.header.paragraphs[0].text, section.footer.paragraphs[0].text[:8]) == (
        True,
        "Internal",
    )
    assert (document.styles["Normal"].font.name, [one.text for one in document.paragraphs]) == ("Georgia", ["Findings"])
    (tmp_path / "bad.docx").write_text("No Word file.")
    for name, template, said in (
        ("a.docx", tmp_path / "bad.docx", "not a Word file"),
        ("a.pdf", TEMPLATE, "is for a Word file"),
    ):
        with pytest.raises(BadInput, match=said):
            studio.export(run_id, tmp_path / name, template=template)


def test_a_markdown_download_has_its_pictures(studio, actions, model):
    code = "from PIL import Image\nImage.new('RGB', (4, 4)).save('chart.png')"
    model.draft = in_turn(Say(tool_calls=[("run_python", {"code": code})]), "![Costs](chart.png)")
    assert "![Costs](data:image/png;base64," in actions.exports.markdown(
        studio.run(team=plan("chart.png", "quick"))["id"]
    )


def test_the_text_of_a_deck_keeps_a_table_apart_from_the_next_slide(actions):
    text = "Sales\n| a | b |\n| --- | --- |\n| 1 | 2 |\n[deck.pptx, slide 2]\n"
    assert actions.previews.text(text) == "Sales\n\n| a | b |\n| --- | --- |\n| 1 | 2 |\n\n[deck.pptx, slide 2]\n"
