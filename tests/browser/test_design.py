import json
import re
import threading

import pytest
from playwright.sync_api import expect

from autoagents_studio.core.design import edits
from autoagents_studio.core.design.files import team_file
from autoagents_studio.core.design.model import Design
from autoagents_studio.core.documents.attachments import Upload
from support.endpoint import Fail, Say, in_turn
from support.grid import cell, edit_cell, pick_in_cell, row_of, type_in_cell
from support.model import TEAM, finding, objecting, prompt
from support.screen import agent, at_rest, card, decide, diagram, node, press, result, saved, show_history, strip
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


def test_a_team_is_typed_into_the_tables_and_run_and_an_edit_redoes_only_what_follows(page, actions, opened):
    id_ = opened(Design())
    page.get_by_label("Task", exact=True).fill("Write a market brief.")
    page.get_by_role("textbox", name="New agent").click()
    page.keyboard.type("Analyst\nWriter\n")
    page.get_by_role("textbox", name="New step").click()
    titles = ["Size", "Outline", "Draft", "Check", "Polish", "Deliver"]
    page.keyboard.type("\n".join(titles))
    page.keyboard.press("Tab")
    page.keyboard.type("Send it.\n")
    saved(page)
    pick_in_cell(page, "plan", 3, "Agents", "Analyst")
    expect(node(page, "Check")).to_contain_text("Writer, reviewed by Analyst")
    press(page, "Approve and run")

    expect(page).to_have_url(re.compile(r"/run\?id="))
    (run,) = actions.library.runs_of(id_)
    actions.headless.wait(run.id)
    report = actions.exports.report(run.id)
    assert (report["status"], report["design"]["task"]) == ("done", "Write a market brief.")
    steps = report["design"]["steps"]
    assert [step["needs"] for step in steps] == [[], *([title.lower()] for title in titles[:-1])]
    assert [step["agents"] for step in steps[:4]] == [["Analyst"], ["Writer"], ["Writer"], ["Writer", "Analyst"]]
    assert steps[-1]["instruction"] == "Send it."

    expect(result(page)).to_be_visible()
    page.go_back()
    expect(page.get_by_role("button", name="Keeps 6 steps, redoes 0")).to_be_visible()
    edit_cell(page, "plan", 4, "Instruction", "Polish it harder.")
    expect(page.get_by_role("button", name="Keeps 4 steps, redoes 2")).to_be_visible()
    expect(node(page, "Polish")).to_contain_text("Redo: the step was")


def test_the_panel_the_canvas_and_the_tables_show_one_design_and_a_duplicate_opens(page, opened):
    opened(chain())
    edit_cell(page, "team", 0, "Name", "Author")
    edit_cell(page, "plan", 0, "Title", "Begin")
    expect(node(page, "b")).to_have_attribute("aria-current", "true")
    node(page, "Begin").click()
    expect(row_of(page, "plan", 0)).to_have_attribute("aria-current", "true")
    expect(cell(page, "plan", 1, "Agents")).to_have_text("Author")
    expect(cell(page, "plan", 1, "Input steps")).to_have_text("Begin")
    saved(page)

    title = page.get_by_label("Title", exact=True)
    expect(title).to_have_value("Begin")
    title.fill(AWKWARD)
    press(page, "Duplicate")
    expect(cell(page, "plan", 1, "Title")).to_have_text(f"{AWKWARD} (copy)")
    expect(diagram(page).locator(".title").first).to_have_text(AWKWARD)
    at_rest(page)
    expect(title).to_have_value(f"{AWKWARD} (copy)")
    page.locator(".st-key-row").get_by_role("button", name="Delete").dblclick()
    expect(cell(page, "plan", 1, "Input steps")).to_have_text(AWKWARD)
    toast = page.get_by_test_id("stToast")
    assert toast.bounding_box()["y"] > page.viewport_size["height"] / 2
    press(page, "Undo")
    expect(cell(page, "plan", 1, "Title")).to_have_text(f"{AWKWARD} (copy)")


def test_an_error_shows_at_its_row_and_a_clash_outlives_a_reload_until_it_is_settled(page, actions, opened):
    id_ = opened(chain())
    edit_cell(page, "plan", 1, "Instruction", "")
    for place in (node(page, "b"), row_of(page, "plan", 1)):
        expect(place).to_contain_text("Its instruction is empty")
    expect(page.get_by_role("button", name="Approve and run")).to_be_disabled()

    type_in_cell(page, "plan", 1, "Instruction", "Mine")
    actions.designs.edit(id_, 2, lambda design: edits.change(design, "b", {"instruction": "Theirs"}))
    page.keyboard.press("Enter")
    expect(page.get_by_text("Your edit is not saved yet")).to_be_visible()
    expect(cell(page, "plan", 1, "Instruction")).to_have_text("Theirs")
    saved(page)
    page.reload()
    press(page, "Keep mine")
    expect(cell(page, "plan", 1, "Instruction")).to_have_text("Mine")
    expect(page).not_to_have_url(re.compile("unsaved"))

    page.get_by_role("tab", name="History").click()
    expect(page.locator("del")).to_have_text("Theirs")
    press(page, "Restore version 3")
    until(lambda: actions.designs.view(id_).design.steps[1].instruction == "Theirs")


def test_a_review_is_asked_for_and_the_persons_own_finding_is_applied_with_it(page, model, endpoint, opened):
    model.plan_review = in_turn(
        objecting(finding("unclear", "b", "Too vague."), finding("gap", "all", "No price.")), None
    )
    opened(chain())
    press(page, "Review")
    page.get_by_role("menuitem", name="Review the design now").click()
    expect(node(page, "b")).to_contain_text("Too vague.")
    decide(page, "No price.", "Accept all 2")
    expect(strip(page, "Too vague.")).to_have_attribute("data-state", "accepted")
    agent(page, "Writer").press("Enter")
    page.get_by_role("option", name="Add a finding").click()
    page.keyboard.type("Too dry.")
    press(page, "Add the finding")
    expect(agent(page, "Writer")).to_contain_text("Too dry.")
    press(page, "Apply 3 accepted")
    expect(agent(page, "Writer")).to_contain_text("Changed: goal")
    (revision,) = map(prompt, asked(endpoint, "revision"))
    assert ("Too vague." in revision, "Too dry." in revision) == (True, True)


def test_findings_are_decided_one_after_another_and_a_request_is_drawn_as_a_diff(
    page, actions, model, endpoint, opened
):
    model.team_review = in_turn(objecting(finding("incomplete", "Writer", "No audience is named.")), None)
    model.plan_review = objecting(finding("unclear", "angles", AWKWARD))
    id_ = opened(drafted=True)
    expect(page.get_by_test_id("stBaseButton-primary")).to_contain_text("Decide 2 findings")
    saved(page)
    controls = ":is(button, input, textarea, a, [role=tab]):not(.design-tables *):visible"
    assert page.get_by_test_id("stMain").locator(controls).count() <= 21
    press(page, "Decide 2 findings")
    press(page, "Reword")
    page.get_by_label("Problem").fill("Write for")
    page.reload()
    decide(page, "No audience", "Reword")
    page.keyboard.press("End")
    page.keyboard.type(" nurses.")
    press(page, "Accept in these words")
    expect(page.get_by_role("dialog")).to_contain_text(AWKWARD)
    press(page, "Override")
    page.get_by_label("Reason").fill("It is clear enough.")
    press(page, "Override it")
    expect(strip(page, AWKWARD)).to_have_count(0)
    press(page, "Apply 1 accepted")

    expect(cell(page, "team", 1, "Goal")).to_have_text("Deliver a sharp text.")
    press(page, "Close")
    expect(page.get_by_text("Reviewed, with no finding left")).to_be_visible()
    assert "Write for nurses." in str(asked(endpoint, "revision"))

    expect(page.get_by_role("button", name="Ask")).to_be_enabled()
    page.get_by_label("Ask for a change").fill("Add a legal reviewer before the last step")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Added the agent 'Legal Reviewer'")).to_be_visible()
    expect(node(page, "Legal review")).to_have_attribute("data-change", "added")
    assert len(actions.designs.view(id_).design.agents) == 2
    press(page, "Keep the change")
    expect(cell(page, "plan", 2, "Title")).to_have_text("Legal review")

    show_history(page, "Reviews")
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
    expect(node(page, "Find angles")).to_contain_text("Researcher")
    assert actions.designs.view(id_).design.steps == ()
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

    page.get_by_role("tab", name="Reuse and export").click()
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
        press(page, "Diagram (DOT)")
    assert download.value.path().read_text().startswith("digraph")


def test_two_clicks_that_reach_the_server_together_both_count(page, actions, opened):
    uploads = [Upload(name, b"Text.") for name in ("one.txt", "two.txt")]
    id_ = opened(actions.designs.with_uploads(chain(), uploads))
    page.get_by_role("tab", name="Attachments").click()
    buttons = page.get_by_role("button", name="Remove")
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
    expect(page.get_by_text("Nothing is attached.")).to_be_visible()
    assert actions.designs.view(id_).version.number == 3
