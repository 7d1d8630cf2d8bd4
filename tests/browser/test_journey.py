"""The main job from end to end, through every page that it passes."""

import re
import threading

import pytest
from playwright.sync_api import expect

from support.endpoint import Fail, Say, in_turn
from support.grid import cell, edit_cell
from support.model import finding, instruction, objecting, prompt
from support.run_page import AWKWARD, started
from support.screen import decide, node, press, result, strip
from support.teams import asked, team

pytestmark = pytest.mark.browser


def submit(page, task):
    page.goto("/")
    page.get_by_label("What should the team deliver?").fill(task)
    press(page, "Draft a team")


def test_from_a_typed_task_to_the_result_and_a_steps_memories(page, model, endpoint):
    model.team_review = in_turn(objecting(finding("incomplete", "Writer", "No audience is named.")), None)
    model.plan_review = objecting(finding("unclear", "angles", "How many angles?"))
    submit(page, "Write a launch note.")
    expect(page.get_by_text("2 findings to review")).to_be_visible()

    edit_cell(page, "plan", 0, "Instruction", "List five facts.")
    expect(cell(page, "plan", 0, "Instruction")).to_have_text("List five facts.")
    decide(page, "No audience", "Accept")
    expect(page.get_by_role("button", name="Decide 1 finding")).to_be_visible()
    press(page, "Override")
    press(page, "Override it")
    expect(strip(page, "How many angles?")).to_have_count(0)
    press(page, "Apply 1 accepted")
    expect(cell(page, "team", 1, "Goal")).to_have_text("Deliver a sharp text.")
    press(page, "Close")
    expect(page.get_by_text("Reviewed, with no finding left")).to_be_visible()
    (revision,) = map(prompt, asked(endpoint, "revision"))
    assert "No audience is named." in revision

    press(page, "Approve and run")
    expect(result(page)).to_contain_text("Output for 'Write it.'")
    drafts = {instruction(body): prompt(body) for body in asked(endpoint, "draft")}
    assert set(drafts) == {"List five facts.", "List the angles.", "Write it."}
    assert "Deliver a sharp text." in drafts["Write it."]

    page.get_by_role("tab", name="Steps").click()
    node(page, "Gather facts").click()
    expect(page.locator(".prose")).to_contain_text("Output for 'List five facts.'")
    node(page, "Write the text").click()
    expect(page.locator(".prose")).to_contain_text("Output for 'Write it.'")
    page.get_by_role("tab", name="Was given").click()
    handed = page.get_by_test_id("stCode").filter(has_text="Output for 'List five facts.'")
    assert handed.locator("code").inner_text().strip() in drafts["Write it."]
    page.get_by_role("tab", name="Did").click()
    expect(page.get_by_test_id("stChatMessage")).to_contain_text([re.compile("Writer drafts"), re.compile("passes it")])
    page.get_by_role("tab", name="Passed on").click()
    expect(page.get_by_text("Digest of 'List the angles.'")).to_be_visible()


def test_awkward_text_reaches_the_model_unchanged_shows_as_typed_and_fetches_nothing(page, app, model, endpoint):
    task, fetched = AWKWARD.removesuffix(" www.example.com -> a_b_c"), []
    page.on("request", lambda request: fetched.append(request.url))
    model.plan_review, model.draft = objecting(finding("unclear", "angles", AWKWARD)), AWKWARD
    submit(page, task)
    expect(strip(page, AWKWARD)).to_be_visible()
    expect(page.get_by_role("heading", level=2)).to_have_text(task)
    expect(page.get_by_label("Task", exact=True)).to_have_value(task)
    press(page, "Approve and run")
    expect(result(page)).to_have_text(AWKWARD)
    page.get_by_role("tab", name="Task and team").click()
    expect(page.get_by_test_id("stCode")).to_have_text(task)
    page.get_by_role("link", name="Home").click()
    expect(page.get_by_role("link", name=task)).to_have_count(2)

    assert all(task in prompt(body) for body in endpoint.requests)
    assert [url for url in fetched if "never" in url or not url.startswith((app, "blob:", "data:"))] == []


def test_a_retry_shows_with_its_cause_until_the_call_succeeds(page, actions, model):
    hold = threading.Event()
    model.draft = in_turn(Fail(503, {"error": {"message": "Too busy."}}), Say("At last.", hold=hold))
    page.goto(f"/run?id={started(actions, team({'a': ''}))}")
    expect(page.get_by_role("alert")).to_contain_text(re.compile("is being tried again.*Too busy."))
    hold.set()
    expect(result(page)).to_have_text("At last.")
    expect(page.get_by_text("is being tried again")).to_have_count(0)
