"""What is typed is saved, or still in its field, whatever happens next."""

import json
import re
import threading

import pytest
from playwright.sync_api import expect

from autoagents_studio.core.design import edits
from autoagents_studio.core.design.files import team_file
from support.endpoint import Say
from support.grid import cell, open_row, type_in_cell
from support.model import finding, objecting
from support.screen import at_rest, node, press, result
from support.teams import team, until

pytestmark = pytest.mark.browser


@pytest.fixture
def id_(actions):
    return actions.designs.create(team_file.from_dict(team({"a": "", "b": "a", "c": "b"})), "Created")


@pytest.fixture
def stored(actions, id_):
    return lambda: actions.designs.view(id_).design


@pytest.fixture
def revising(page, actions, model, id_):
    """Opens the design while the Planner makes these changes, and gives what lets it finish."""

    def open_(*steps):
        hold = threading.Event()
        model.plan_review = objecting(finding("unclear", "b", "Too vague."))
        model.revision = Say(json.dumps({"reason": "Made it clear.", "steps": steps}), hold=hold)
        actions.headless.wait(actions.reviews.review(id_))
        actions.findings.accept_all(id_, actions.reviews.findings(id_))
        page.goto(f"/design?id={id_}")
        press(page, "Apply 1 accepted")
        expect(page.get_by_text("Applying the accepted findings")).to_be_visible()
        return hold.set

    return open_


def field(page, label):
    return page.get_by_role("textbox", name=label, exact=True)


def visit(page, name):
    page.get_by_test_id("stTopNavLink").filter(has_text=name).click()
    expect(page).to_have_title(re.compile(name))
    at_rest(page)


def expect_form_of_step(page, instruction):
    """Until the script has ended, the form of the step before may still stand beside it."""
    expect(field(page, "Instruction").first).to_have_value(instruction)
    expect(field(page, "Instruction")).to_have_count(1)
    at_rest(page)


def test_a_field_is_saved_by_a_click_on_a_row_the_canvas_a_tab_or_another_page(page, id_, stored):
    page.goto(f"/design?id={id_}")
    field(page, "Task").fill("Write a poem.")
    open_row(page, "plan", 0)
    field(page, "Instruction").fill("First.")
    open_row(page, "plan", 1)
    expect_form_of_step(page, "Do b.")
    field(page, "Instruction").fill("Second.")
    node(page, "c").click()
    expect_form_of_step(page, "Do c.")
    field(page, "Instruction").fill("Third.")
    page.get_by_role("tab", name="Settings").click()
    field(page, "Title").fill("Poem")
    visit(page, "Library")
    visit(page, "Design")

    expect(page.get_by_role("heading", name="Poem")).to_be_visible()
    assert [stored().task, *(s.instruction for s in stored().steps)] == ["Write a poem.", "First.", "Second.", "Third."]


def test_a_form_keeps_its_text_across_the_panels_forms_pages_and_a_reload(page, id_):
    request = field(page, "Ask for a change")
    page.goto(f"/design?id={id_}")
    request.fill("Make it shorter")
    node(page, "a").click()
    press(page, "Close")
    expect(request).to_have_value("Make it shorter")
    visit(page, "Library")
    visit(page, "Design")
    expect(request).to_have_value("Make it shorter")
    page.reload()
    expect(request).to_have_value("Make it shorter")


def test_a_cell_is_saved_by_leaving_the_page(page, id_, stored):
    page.goto(f"/design?id={id_}")
    type_in_cell(page, "plan", 0, "Title", "Begin")
    visit(page, "Library")
    assert stored().steps[0].title == "Begin"


def test_home_keeps_the_task_and_its_files_and_a_double_click_makes_one_design_of_them(page):
    task = field(page, "What should the team deliver?")
    page.goto("/")
    task.fill("Write a limerick.")
    page.reload()
    expect(task).to_have_value("Write a limerick.")
    page.locator("input[type=file]").set_input_files({"name": "cat.txt", "mimeType": "text/plain", "buffer": b"A cat."})
    expect(page.get_by_role("button", name="Remove cat.txt")).to_be_visible()
    task.fill("Write a limerick!")
    page.get_by_text("Thorough", exact=True).click()
    expect(page.get_by_text("Thorough effort.")).to_be_visible()
    visit(page, "Library")
    visit(page, "Home")
    expect(page.get_by_text("Still attached: cat.txt")).to_be_visible()
    page.get_by_role("button", name="Draft a team").dblclick()
    expect(cell(page, "plan", 2, "Title")).to_have_text("Write the text")
    expect(page.get_by_text("1 attachment")).to_be_visible()

    visit(page, "Home")
    expect(page.get_by_role("link", name="Write a limerick!")).to_have_count(1)
    expect(task).to_have_value("")
    task.fill("Write a sonnet.")
    page.reload()
    expect(task).to_have_value("Write a sonnet.")


def test_a_cell_stays_open_on_its_row_while_the_planner_adds_one(page, revising, stored):
    research = {"id": "facts", "title": "Research", "instruction": "Look.", "agents": ["Writer"], "needs": ["a"]}
    finish = revising(research, {"id": "b", "needs": ["facts"]})
    type_in_cell(page, "plan", 2, "Instruction", "Half a")
    finish()
    expect(cell(page, "plan", 1, "Title")).to_have_text("Research")
    expect(cell(page, "plan", 3, "Instruction")).to_be_focused()
    page.keyboard.type(" thought.", delay=30)
    page.keyboard.press("Enter")

    until(lambda: stored().steps[3].instruction == "Half a thought.")
    assert [step.instruction for step in stored().steps[:3]] == ["Do a.", "Look.", "Do b."]


def test_an_open_cell_outlives_a_reload_and_a_run_that_is_started_at_once_has_its_edit(page, actions, id_):
    page.goto(f"/design?id={id_}")
    type_in_cell(page, "plan", 1, "Instruction", "Half a thought")
    page.reload()
    expect(cell(page, "plan", 1, "Instruction")).to_have_text("Half a thought")
    type_in_cell(page, "plan", 2, "Instruction", "The other half")
    press(page, "Approve and run")

    expect(result(page)).to_be_visible()
    (run,) = actions.library.runs_of(id_)
    steps = actions.exports.report(run.id)["design"]["steps"]
    assert [step["instruction"] for step in steps[1:]] == ["Half a thought", "The other half"]


def test_a_key_stays_out_of_the_browsers_storage(page):
    page.goto("/")
    field(page, "What should the team deliver?").fill("Write a riddle.")
    visit(page, "Settings")
    page.get_by_label("API key", exact=True).fill("sk-typed")
    page.reload()
    storage = page.evaluate("JSON.stringify(sessionStorage)")
    assert ("Write a riddle." in storage, "sk-typed" in storage) == (True, False)


def test_a_field_that_the_planner_rewrites_keeps_the_persons_text_and_shows_the_planners(page, revising, stored):
    finish = revising({"id": "b", "instruction": "Do b clearly."})
    open_row(page, "plan", 1)
    field(page, "Instruction").fill("Half a")
    finish()
    expect(page.locator(".st-key-displaced")).to_contain_text("Your text replaces this: Do b clearly.")
    page.keyboard.type(" thought.")
    page.keyboard.press("Tab")
    until(lambda: stored().steps[1].instruction == "Half a thought.")


def test_text_whose_row_is_deleted_meanwhile_is_shown(page, actions, id_, revising):
    finish = revising()
    open_row(page, "plan", 0)
    field(page, "Instruction").fill("Half a thought")
    actions.designs.edit(id_, 1, lambda design: edits.delete(design, "a"))
    expect(page.locator(".st-key-displaced")).to_contain_text("This was not saved: Half a thought")
    finish()


def test_a_cell_whose_row_is_deleted_meanwhile_is_shown(page, actions, id_, revising):
    finish = revising()
    type_in_cell(page, "plan", 0, "Instruction", "Half a thought")
    actions.designs.edit(id_, 1, lambda design: edits.delete(design, "a"))
    expect(page.locator(".st-key-trouble")).to_contain_text(re.compile("is not saved.*Half a thought", re.S))
    finish()
