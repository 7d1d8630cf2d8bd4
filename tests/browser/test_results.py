"""From setting a check to sending the result."""

import zipfile

import docx
import pytest
from playwright.sync_api import expect

from autoagents_studio.core.design.files import team_file
from support.contracts import CONTRACTS, reader, reviewing, written
from support.grid import open_row
from support.run_page import settled
from support.screen import at_rest, choose, diagram, press, result
from support.teams import team, until

pytestmark = pytest.mark.browser


def test_a_check_is_typed_in_the_steps_form_and_its_failure_shows_on_the_result(page, actions):
    design_id = actions.designs.create(team_file.from_dict(team({"a": ""})), "Typed")
    page.goto(f"/design?id={design_id}")
    open_row(page, "plan", 0)
    page.get_by_text("Checks by code").click()
    page.get_by_label("Most words").fill("many")
    page.keyboard.press("Enter")
    expect(page.locator(".st-key-row").get_by_text("'Most words' cannot be 'many'")).to_be_visible()
    expect(page.get_by_label("Most words")).to_have_value("many")
    page.get_by_label("Most words").fill("1,000")
    page.get_by_label("Must contain").fill("Price, all in\nDate")
    page.keyboard.press("Tab")
    expect(diagram(page)).to_contain_text("has at most 1,000 words")
    assert actions.designs.view(design_id).design.steps[0].checks.chosen() == {
        "contains": ["Price, all in", "Date"],
        "max_words": 1000,
    }

    press(page, "Approve and run")
    expect(page.locator(".st-key-run-trust")).to_contain_text("Checks by code: 1 failed, 1 passed.")


def test_a_citation_opens_a_question_is_paid_once_and_word_downloads(page, studio, actions, model, tmp_path):
    (notes := tmp_path / "notes.md").write_text("# Costs\nThe rent is <b>900</b>.\n# Other\nNothing.")
    model.draft = "Rent is 900 [notes.md, Costs], or 10,800 a year."
    run_id = studio.run(team=team({"a": ""}), attach=[notes])["id"]
    page.goto(f"/run?id={run_id}")
    expect(result(page).locator("mark")).to_have_text("10,800")
    expect(page.get_by_text("The rent is <b>900</b>.")).to_be_hidden()
    at_rest(page)
    press(result(page), "[notes.md, Costs]")
    expect(page.get_by_text("The rent is <b>900</b>.")).to_be_visible()
    page.keyboard.press("Escape")

    model.draft = "Twelve months of rent."
    page.get_by_label("Your question").fill("Why 10,800?")
    page.get_by_role("button", name="Ask").dblclick(delay=40)
    expect(page.get_by_text("Twelve months of rent.")).to_be_visible()
    expect(page.get_by_label("Your question")).to_have_value("")
    at_rest(page)
    assert len(actions.questions.about(run_id)) == 1

    page.locator(".st-key-run-buttons").get_by_role("button", name="Download").click()
    with page.expect_download() as download:
        press(page, "Result as Word")
    assert b">10,800<" in zipfile.ZipFile(download.value.path()).read("word/document.xml")

    letterhead = docx.Document()
    letterhead.sections[0].header.paragraphs[0].text = "Harbour Ltd"
    letterhead.save(template := tmp_path / "letterhead.docx")
    page.get_by_text("Word template").click()
    page.get_by_test_id("stPopoverBody").locator("input[type=file]").set_input_files(template)
    with page.expect_download() as download:
        press(page, "Result as Word, on your template")
    assert docx.Document(download.value.path()).sections[0].header.paragraphs[0].text == "Harbour Ltd"


def test_a_second_connection_is_added_and_given_to_the_observers_and_to_an_agent(page, actions, endpoint):
    page.goto("/settings")
    page.get_by_text("Add another").click()
    page.get_by_label("Name", exact=True).fill("Local")
    at_rest(page)
    page.get_by_label("Address").fill(endpoint.url)
    page.get_by_label("Model", exact=True).fill("tiny")
    press(page, "Save")
    expect(page.get_by_text("tiny at Local")).to_be_visible()
    choose(page.get_by_role("combobox", name="Connection").nth(1), "Local")
    press(page, "Save the roles")
    expect(page.get_by_text("tiny at Local for the observers")).to_be_visible()

    design_id = actions.designs.create(team_file.from_dict(team({"a": ""})), "Typed")
    page.goto(f"/design?id={design_id}")
    open_row(page, "team", 0)
    for label, option, field, value in (
        ("Connection", "Local", "connection", "Local"),
        ("Temperature", "0", "temperature", 0),
        ("Temperature", "As in Settings", "temperature", None),
    ):
        choose(page.get_by_role("combobox", name=label), option)
        until(lambda: getattr(actions.designs.view(design_id).design.agents[0], field) == value)  # noqa: B023


def test_refused_text_outlasts_another_edit_and_a_reload(page, actions):
    design_id = actions.designs.create(team_file.from_dict(team({"a": ""})), "Typed")

    def open_checks():
        open_row(page, "plan", 0)
        page.get_by_text("Checks by code").click()

    page.goto(f"/design?id={design_id}")
    open_checks()
    page.get_by_label("Most words").fill("two pages")
    page.get_by_role("textbox", name="Title", exact=True).fill("Begin")
    page.keyboard.press("Tab")
    expect(diagram(page)).to_contain_text("Begin")
    expect(page.locator(".st-key-row").get_by_text("'Most words' cannot be 'two pages'")).to_be_visible()

    page.reload()
    open_checks()
    expect(page.locator(".st-key-row").get_by_text("'Most words' cannot be 'two pages'")).to_be_visible()
    page.get_by_label("Most words").fill("200 words")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Approve and run")).to_be_enabled()
    assert actions.designs.view(design_id).design.steps[0].checks.max_words == 200


def test_an_update_shows_what_it_will_redo_runs_once_and_opens_on_what_changed(page, studio, model, endpoint, tmp_path):
    model.fields = reader()
    run_id = studio.run(team=reviewing(), attach=written(tmp_path))["id"]
    runs = len(studio.runs())
    endpoint.requests.clear()
    page.goto(f"/run?id={run_id}")
    at_rest(page)
    press(page, "Update")
    dialog = page.get_by_role("dialog")
    today = {"acme.txt": CONTRACTS["acme.txt"], "cedar.txt": "Under the laws of Peru."}
    dialog.locator("input[type=file]").set_input_files(written(tmp_path, today))
    expect(dialog).to_contain_text("keeps the work on 1 item")
    expect(dialog).to_contain_text("Added: cedar.txt")
    expect(dialog).to_contain_text("Removed: birch.txt")
    at_rest(page)
    dialog.get_by_role("button", name="Run the update").dblclick(delay=40)

    expect(page.get_by_text("What changed: 2 attachments, 2 rows")).to_be_visible()
    assert (len(studio.runs()), len(endpoint.requests)) == (runs + 1, 1)


def test_the_page_typesets_equations_and_runs_arabic_from_the_right(page, actions, model):
    model.draft = "The rate is \\( \\frac{i}{12} \\), or $40 to $55.\n\n- فتح فرع جديد"
    page.goto(f"/run?id={settled(actions, team({'a': ''}))}")
    expect(result(page).locator("math mfrac")).to_be_visible()
    expect(result(page)).to_contain_text("or $40 to $55.")
    expect(result(page).locator("li")).to_have_css("direction", "rtl")
