import json
import re
import threading

import pytest
from playwright.sync_api import expect

from autoagents_studio.core.design import edits
from autoagents_studio.core.design.files import team_file
from autoagents_studio.core.design.model import Design
from support.endpoint import Fail, Say, in_turn
from support.grid import cell, edit_cell, open_row, pick_in_cell
from support.model import TEAM, finding, objecting, prompt
from support.screen import at_rest, card, diagram, node, press, result
from support.teams import asked, team, until

pytestmark = pytest.mark.browser

AWKWARD = '{"a": {b}} $5 and $10 <b>x</b> ![i](x.png) :smile: \\N -> a_b_c &amp;'


@pytest.fixture
def opened(page, actions):
    """Opens a new design, and gives its id."""

    def open_(design=None, drafted=False):
        id_ = actions.designs.create(design or Design(task="Write a launch note."), "Created")
        if drafted:
            actions.headless.wait(actions.reviews.draft(id_))
        page.goto(f"/design?id={id_}")
        return id_

    return open_


def chain():
    return team_file.from_dict(team({"a": "", "b": "a", "c": "b"}))


def test_a_six_step_team_is_built_from_nothing_with_the_keyboard_and_run(page, actions, opened):
    id_ = opened(Design())
    page.get_by_label("Task", exact=True).fill("Write a market brief.")
    for row, name in enumerate(["Analyst", "Writer"]):
        page.get_by_label("New agent").fill(name)
        page.get_by_label("Its goal").fill("Do it well.")
        page.keyboard.press("Enter")
        expect(cell(page, "team", row, "Name")).to_have_text(name)
    titles = ["Size", "Outline", "Draft", "Check", "Polish", "Deliver"]
    for row, title in enumerate(titles):
        page.get_by_label("New step").fill(title)
        page.get_by_label("What to do").fill(f"Do {title}.")
        page.keyboard.press("Enter")
        expect(cell(page, "plan", row, "Title")).to_have_text(title)
    pick_in_cell(page, "plan", 3, "Agents", "Analyst")
    expect(diagram(page)).to_contain_text("Together")
    press(page, "Approve and run")

    expect(page).to_have_url(re.compile(r"/run\?id="))
    (run,) = actions.library.runs_of(id_)
    actions.headless.wait(run.id)
    report = actions.exports.report(run.id)
    assert (report["status"], report["design"]["task"]) == ("done", "Write a market brief.")
    steps = report["design"]["steps"]
    assert [step["needs"] for step in steps] == [[], *([title.lower()] for title in titles[:-1])]
    assert [step["agents"] for step in steps[:4]] == [["Analyst"], ["Writer"], ["Writer"], ["Writer", "Analyst"]]

    expect(result(page)).to_be_visible()
    page.go_back()
    expect(page.get_by_role("button", name="Keeps 6 steps, redoes 0")).to_be_visible()
    edit_cell(page, "plan", 4, "Instruction", "Polish it harder.")
    expect(page.get_by_role("button", name="Keeps 4 steps, redoes 2")).to_be_visible()
    expect(node(page, "5. Polish")).to_contain_text("Redo: the step was")


def test_quick_edits_are_all_kept_also_with_the_rows_form_open(page, actions, opened):
    id_ = opened(chain())
    open_row(page, "plan", 0)
    for round_ in range(2):
        for row in range(3):
            edit_cell(page, "plan", row, "Title", f"Title {row}.{round_}")
    edit_cell(page, "team", 0, "Name", "Author")

    expect(node(page, "Title 2.1")).to_contain_text("Author")
    expect(page.get_by_label("Title", exact=True)).to_have_value("Title 0.1")
    expect(cell(page, "plan", 1, "Agents")).to_have_text("Author")
    assert [step.title for step in actions.designs.view(id_).design.steps] == ["Title 0.1", "Title 1.1", "Title 2.1"]
    assert diagram(page).evaluate("chart => chart.__graphviz__.options().tweenPaths") is False

    page.get_by_label("Title", exact=True).fill(AWKWARD)
    press(page, "Duplicate")
    expect(cell(page, "plan", 1, "Title")).to_have_text(f"{AWKWARD} (copy)")
    expect(diagram(page)).to_contain_text('1. {"a": {b}} $5 and')
    press(page, "Down")
    expect(cell(page, "plan", 1, "Title")).to_have_text(AWKWARD)
    press(page, "Delete")
    expect(cell(page, "plan", 1, "Title")).to_have_text("Title 1.1")
    press(page, "Undo")
    expect(cell(page, "plan", 1, "Title")).to_have_text(AWKWARD)


def test_an_error_shows_at_its_row_and_a_clash_with_another_tab_is_the_persons_to_settle(page, actions, opened):
    id_ = opened(chain())
    edit_cell(page, "plan", 1, "Instruction", "")
    expect(page.locator(".st-key-plan").get_by_text("Step 2 (b): its instruction is empty")).to_be_visible()
    expect(page.get_by_role("button", name="Approve and run")).to_be_disabled()
    # After an edit the table may run the script once more, which would show the other tab's change before the clash.
    page.reload()
    expect(cell(page, "plan", 0, "Instruction")).to_have_text("Do a.")
    at_rest(page)

    actions.designs.edit(id_, 2, lambda design: edits.change(design, "b", {"instruction": "Theirs"}))
    edit_cell(page, "plan", 1, "Instruction", "Mine")
    expect(page.get_by_text("Your edit is not saved yet")).to_be_visible()
    expect(cell(page, "plan", 1, "Instruction")).to_have_text("Theirs")
    press(page, "Keep mine")
    expect(cell(page, "plan", 1, "Instruction")).to_have_text("Mine")

    page.get_by_role("tab", name="Versions").click()
    expect(page.locator("del")).to_have_text("Theirs")
    press(page, "Restore version 3")
    until(lambda: actions.designs.view(id_).design.steps[1].instruction == "Theirs")


def test_a_step_is_opened_from_the_diagram_and_an_agent_is_saved_and_deleted(page, actions, opened):
    opened(chain())
    page.get_by_role("tab", name="Versions").click()
    expect(page.get_by_text("Each change makes a version")).to_be_visible()
    node(page, "2. b").click()
    expect(page.get_by_label("Instruction", exact=True)).to_have_value("Do b.")
    expect(page.get_by_label("Instruction", exact=True)).to_be_in_viewport()

    open_row(page, "team", 0)
    press(page, "Save to Library")
    expect(page.get_by_role("button", name="Add a saved agent")).to_be_visible()
    press(page, "Delete")
    expect(page.get_by_text("This leaves 3 steps with nobody to do the work: a, b, c.")).to_be_visible()
    press(page, "Delete the agent")
    expect(node(page, "2. b")).to_contain_text(re.compile(r"Nobody yet\s*1 error"))
    press(page, "Add a saved agent")
    page.get_by_role("menuitem", name="Writer").click()
    expect(cell(page, "team", 0, "Goal")).to_have_text("Write well.")


def test_a_review_is_asked_for_and_the_persons_own_finding_is_applied_with_it(page, model, endpoint, opened):
    model.plan_review = in_turn(objecting(finding("unclear", "b", "Too vague.")), None)
    opened(chain())
    press(page, "Review")
    page.get_by_role("menuitem", name="Review the design now").click()
    expect(node(page, "2. b")).to_contain_text("1 finding")
    press(page, "Accept all")
    expect(card(page, "Too vague.")).to_contain_text("Accepted")
    press(page, "Add a finding")
    page.get_by_label("What is wrong").fill("Too dry.")
    press(page, "Add the finding")
    press(page, "Apply 2 accepted")
    expect(cell(page, "team", 0, "Goal")).to_have_text("Deliver a sharp text.")
    (revision,) = map(prompt, asked(endpoint, "revision"))
    assert ("Too vague." in revision, "Too dry." in revision) == (True, True)


def test_findings_are_weighed_and_a_request_in_words_is_kept(page, actions, model, endpoint, opened):
    model.team_review = in_turn(objecting(finding("incomplete", "Writer", "No audience is named.")), None)
    model.plan_review = objecting(finding("unclear", "angles", AWKWARD))
    id_ = opened(drafted=True)
    press(card(page, AWKWARD), "Override")
    page.get_by_label("Reason").fill("It is clear enough.")
    press(page, "Override it")
    expect(card(page, AWKWARD)).to_have_count(0)
    press(card(page, "No audience"), "Reword")
    page.get_by_label("Problem").fill("Write for nurses.")
    press(page, "Accept in these words")
    press(page, "Apply 1 accepted")

    expect(cell(page, "team", 1, "Goal")).to_have_text("Deliver a sharp text.")
    expect(page.get_by_text("Reviewed, with no finding left")).to_be_visible()
    assert "Write for nurses." in str(asked(endpoint, "revision"))

    expect(page.get_by_role("button", name="Ask")).to_be_enabled()
    page.get_by_label("Ask for a change").fill("Add a legal reviewer before the last step")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Added the agent 'Legal Reviewer'")).to_be_visible()
    assert len(actions.designs.view(id_).design.agents) == 2
    press(page, "Keep the change")
    expect(cell(page, "plan", 2, "Title")).to_have_text("Legal review")

    page.get_by_role("tab", name="Reviews").click()
    expect(card(page, AWKWARD)).to_contain_text("It is clear enough.")
    expect(page.get_by_text("Drafts the team")).to_be_visible()


def test_drafting_recovers_from_a_failure_asks_its_questions_and_outlives_a_reload(page, actions, model, opened):
    hold = threading.Event()
    questions = {"agents": TEAM, "questions": ["Who reads it?"]}
    model.team = in_turn(Fail(401, {"error": {"message": "Wrong key."}}), questions, None)
    model.plan = Say(json.dumps(model.plan({})), hold=hold)
    id_ = opened()
    press(page, "Draft the team")
    press(page, "Try again")
    page.get_by_label("Who reads it?").fill("Nurses")
    press(page, "Answer and draft")
    expect(page.get_by_text("Drafts the plan")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Title: Find angles")).to_be_visible()
    hold.set()

    expect(cell(page, "plan", 2, "Title")).to_have_text("Write the text")
    assert actions.designs.view(id_).design.task.endswith("Who reads it? Nurses")


def test_files_are_attached_exported_and_imported(page, actions, opened):
    id_ = opened(chain())
    page.get_by_role("tab", name="Attachments").click()
    notes = {"name": "notes.txt", "mimeType": "text/plain", "buffer": "Café opens at 9.".encode()}
    page.locator("input[type=file]").set_input_files(notes)
    page.get_by_text("Show the text").click()
    expect(page.get_by_text("Café opens at 9.")).to_be_visible()

    page.get_by_role("tab", name="Import and export").click()
    with page.expect_download() as download:
        press(page, "Plan table (CSV)")
    changed = download.value.path().read_bytes().replace(b"Do b.", b"Do it better.")
    page.locator("input[type=file]").set_input_files({"name": "plan.csv", "mimeType": "text/csv", "buffer": changed})
    expect(page.locator("ins")).to_have_text("it better")
    press(page, "Import these changes")
    expect(page.get_by_text("Imported. Use Undo to revert.")).to_be_visible()
    assert actions.designs.view(id_).design.steps[1].instruction == "Do it better."
    assert actions.designs.attachment_text(id_, "notes.txt") == "Café opens at 9."

    with page.expect_download() as download:
        press(page, "DOT")
    assert download.value.path().read_text().startswith("digraph")


def test_two_clicks_that_reach_the_server_together_both_count(page, opened, model):
    model.team_review = objecting(finding("incomplete", "Writer", "No audience is named."))
    model.plan_review = objecting(finding("unclear", "angles", "How many angles?"))
    opened(drafted=True)
    buttons = page.locator("[class*=st-key-accept-] button:visible")
    expect(buttons).to_have_count(2)
    at_rest(page)
    buttons.evaluate_all(
        """async (buttons) => {
            const send = WebSocket.prototype.send, held = [];
            WebSocket.prototype.send = function (message) { held.push([this, message.slice()]); };
            for (const [sent, button] of buttons.entries()) {
                button.click();
                while (held.length <= sent) await new Promise(requestAnimationFrame);
            }
            WebSocket.prototype.send = send;
            for (const [socket, message] of held) socket.send(message);
        }"""
    )
    expect(page.get_by_role("button", name="Apply 2 accepted")).to_be_visible()
