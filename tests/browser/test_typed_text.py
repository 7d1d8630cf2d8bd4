"""What is typed is saved, or still in its field, whatever happens next."""

import json
import re
import threading

import pytest
from playwright.sync_api import expect

from autoagents_studio.core.design import edits, team_file
from support.endpoint import Say
from support.grid import cell, open_row
from support.model import finding, objecting
from support.screen import at_rest, node, press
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


def test_a_field_is_saved_by_a_click_on_a_pencil_the_diagram_a_tab_or_another_page(page, id_, stored):
    page.goto(f"/design?id={id_}")
    field(page, "Task").fill("Write a poem.")
    open_row(page, "plan", 0)
    field(page, "Instruction").fill("First.")
    open_row(page, "plan", 1)
    expect(field(page, "Instruction")).to_have_value("Do b.")
    field(page, "Instruction").fill("Second.")
    node(page, "3. c").click()
    expect(field(page, "Instruction")).to_have_value("Do c.")
    field(page, "Instruction").fill("Third.")
    page.get_by_role("tab", name="Settings").click()
    field(page, "Title").fill("Poem")
    visit(page, "Library")
    visit(page, "Design")

    expect(page.get_by_role("heading", name="Poem")).to_be_visible()
    assert [stored().task, *(s.instruction for s in stored().steps)] == ["Write a poem.", "First.", "Second.", "Third."]


def test_a_form_keeps_its_text_across_tabs_pages_and_a_reload_until_it_is_sent(page, id_, stored):
    typed = {"New agent": "Critic", "What to do": "Check it.", "Ask for a change": "Make it shorter"}
    page.goto(f"/design?id={id_}")
    for label, text in typed.items():
        field(page, label).fill(text)
    page.get_by_role("tab", name="Versions").click()
    expect(field(page, "New agent")).to_have_count(0)
    page.get_by_role("tab", name="Team and plan").click()
    expect(field(page, "New agent")).to_have_value("Critic")
    visit(page, "Library")
    visit(page, "Design")
    expect(field(page, "New agent")).to_have_value("Critic")
    page.reload()
    for label, text in typed.items():
        expect(field(page, label)).to_have_value(text)

    press(page, "Add agent")
    expect(cell(page, "team", 1, "Name")).to_have_text("Critic")
    page.reload()
    expect(field(page, "What to do")).to_have_value("Check it.")
    expect(field(page, "New agent")).to_have_value("")


def test_the_task_outlives_a_reload_and_a_double_click_makes_one_design_of_it(page, actions):
    task = field(page, "What should the team deliver?")
    page.goto("/")
    task.fill("Write a limerick.")
    page.reload()
    expect(task).to_have_value("Write a limerick.")
    page.get_by_role("button", name="Draft a team").dblclick()
    expect(cell(page, "plan", 2, "Title")).to_have_text("Write the text")

    page.goto("/")
    expect(page.get_by_role("link", name="Write a limerick.")).to_have_count(1)
    expect(task).to_have_value("")


def test_a_field_that_the_planner_rewrites_keeps_the_persons_text_and_shows_the_planners(page, revising, stored):
    finish = revising({"id": "b", "instruction": "Do b clearly."})
    open_row(page, "plan", 1)
    field(page, "Instruction").fill("Half a")
    finish()
    expect(page.get_by_test_id("stToast")).to_contain_text("Your text replaces this: Do b clearly.")
    page.keyboard.type(" thought.")
    page.keyboard.press("Tab")
    until(lambda: stored().steps[1].instruction == "Half a thought.")


def test_text_whose_row_is_deleted_meanwhile_is_shown(page, actions, id_, revising):
    finish = revising()
    open_row(page, "plan", 0)
    field(page, "Instruction").fill("Half a thought")
    actions.designs.edit(id_, 1, lambda design: edits.delete(design, "a"))
    expect(page.get_by_test_id("stToast")).to_contain_text("This was not saved: Half a thought")
    finish()


def test_a_row_opens_from_the_keyboard_and_every_column_is_on_screen(page, id_):
    page.goto(f"/design?id={id_}")
    page.get_by_role("button", name="Open a step").press("Enter")
    page.get_by_role("menuitem", name="b", exact=True).press("Enter")
    expect(field(page, "Instruction")).to_have_value("Do b.")
    cell(page, "team", 0, "open").press("Enter")
    expect(field(page, "Name")).to_have_value("Writer")

    for table in page.locator(".dvn-scroller").all():
        assert table.evaluate("table => table.scrollWidth - table.clientWidth") == 0
