"""Shaping a design on the canvas and in the tables, by mouse and by keyboard, and in a hurry."""

import os
import subprocess
import sys
import threading
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from autoagents_studio.core.design.files import team_file
from autoagents_studio.core.design.model import Agent, Design
from autoagents_studio.core.documents.attachments import Upload
from support.endpoint import Say, in_turn
from support.grid import cell, row_of
from support.run_page import started
from support.screen import agent, diagram, node, press, result, saved
from support.teams import asked, for_step, team, until

pytestmark = pytest.mark.browser

FORK_AND_JOIN = {
    "Survey": ([], ["Analyst"]),
    "Cost": (["Survey"], ["Analyst"]),
    "Risks": (["Survey"], ["Writer"]),
    "Draft": (["Cost", "Risks"], ["Writer", "Analyst"]),
    "Check": (["Draft"], ["Analyst"]),
    "Send": (["Check"], ["Writer"]),
}


@pytest.fixture
def opened(page, actions):
    """Opens a design, and gives a function that reads it back once all is saved."""

    def open_(design):
        id_ = actions.designs.create(design, "Created")
        page.goto(f"/design?id={id_}")
        expect(page.get_by_role("button", name="Add", exact=True)).to_be_visible()
        return lambda: saved(page) or actions.designs.view(id_).design

    return open_


def chain(length):
    return team_file.from_dict(team({f"s{n}": f"s{n - 1}" if n else "" for n in range(length)}))


def shape(design):
    return {
        step.label: (sorted(map(design.label, step.needs)), list(map(design.label, step.agents)))
        for step in design.steps
    }


def lift(page, source):
    source.hover()
    page.mouse.down()
    box = source.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2 + 10, box["y"] + box["height"] / 2 + 10)


def drag(page, source, target):
    saved(page)
    lift(page, source)
    target.hover()
    page.mouse.up()


def zone(page, title, how):
    return node(page, title).locator(f"[data-how={how}]")


def edge_button(page, name):
    saved(page)
    button = page.get_by_label(name)
    button.evaluate("button => button.scrollIntoView({block: 'nearest'})")
    box = button.evaluate("button => button.parentNode.getBoundingClientRect().toJSON()")
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    return button


def test_a_fork_and_join_is_built_on_the_canvas_alone(page, opened):
    stored = opened(Design(task="Write a brief."))
    press(page, "Add")
    for button, text in (("New agent", "Analyst"), ("New agent", "Writer"), ("New step", "Survey")):
        press(page, button)
        page.keyboard.type(f"{text}\n")
    for after, text in (("Survey", "Cost"), ("Cost", "Draught"), ("Draught", "Send"), ("Survey", "Risks")):
        node(page, after).locator(".port").click()
        page.keyboard.type(f"{text}\n")
        saved(page)
    node(page, "Draught").dblclick()
    page.keyboard.type("Draft\n")

    saved(page)
    lift(page, node(page, "Risks").locator(".port"))
    expect(diagram(page).locator(".is-target .title")).to_have_text(["Cost", "Draft", "Send"])
    node(page, "Send").hover()
    page.mouse.up()
    drag(page, node(page, "Risks").locator(".port"), node(page, "Draft"))
    edge_button(page, "Cut the edge from Risks to Send").click()
    edge_button(page, "Insert a step between Draft and Send").click()
    page.keyboard.type("Check\n")
    for title, how in (("Cost", "replace"), ("Check", "replace"), ("Draft", "add")):
        drag(page, agent(page, "Analyst"), zone(page, title, how))

    assert shape(stored()) == FORK_AND_JOIN
    expect(cell(page, "plan", 3, "Instruction")).to_have_text("Draft")
    expect(node(page, "Send")).to_contain_text("gives the result")
    press(page, "Approve and run")
    expect(result(page)).to_contain_text("Output for 'Send'")


def test_the_same_is_built_by_keyboard_alone_without_waiting_for_the_server(page, opened):
    stored = opened(Design(task="Write a brief."))

    def keys(*presses):
        for one in presses:
            page.keyboard.type(one) if one.endswith("\n") else page.keyboard.press(one)

    def tab_to(target, key="Tab"):
        until(lambda: target.evaluate("one => one === document.activeElement") or page.keyboard.press(key))

    tab_to(page.get_by_role("button", name="Add", exact=True))
    keys("Enter", "Tab", "Enter", "Analyst\n")
    for button, text in (("New agent", "Writer\n"), ("New step", "Survey\n")):
        tab_to(page.get_by_role("button", name=button))
        keys("Enter", text)
    keys("n", "Cost\n", "n", "Draught\n", "F2", "Draft\n", "n", "Send\n", "i", "Check\n")
    keys("/", "survey\n", "Enter", "after it\n", "Risks\n", "c", "Send\n", "c", "Draft\n")
    keys("/", "send\n", "x", "Risks\n", "Escape")
    saved(page)
    keys("ArrowUp", "a", "Writer\n", "Analyst\n", "Escape", "ArrowUp", "a", "Analyst\n", "Escape")
    expect(node(page, "Draft")).to_be_focused()
    keys("/", "cost\n", "a", "Writer\n", "Analyst\n", "Escape")
    assert shape(stored()) == FORK_AND_JOIN
    assert node(page, "Cost").get_attribute("aria-label") == "Step: Cost. Analyst. After Survey"

    keys("Delete", "Control+z", "Control+Shift+z")
    assert "Cost" not in shape(stored())
    keys("Control+z")
    assert shape(stored()) == FORK_AND_JOIN
    keys("/", "cost\n", "Enter", "dupl\n", "Delete")
    assert shape(stored()) == FORK_AND_JOIN
    keys("/", "send\n", "e")
    saved(page)
    expect(page.get_by_label("Title", exact=True)).to_be_focused()
    expect(page.get_by_label("Title", exact=True)).to_have_value("Send")
    keys("Escape")
    expect(node(page, "Send")).to_be_focused()


def test_a_tool_a_file_and_a_saved_agent_are_dragged_from_the_shelf(page, actions, opened):
    actions.library.save_agent(Agent(id="", name="Lawyer", goal="Find the catch."))
    stored = opened(actions.designs.with_uploads(chain(2), [Upload(name, b"Text.") for name in ("a.txt", "b.txt")]))
    press(page, "Add")
    shelf = page.get_by_role("group", name="Things to add")
    drag(page, shelf.get_by_role("button", name="read_file"), agent(page, "Writer"))
    drag(page, shelf.get_by_role("button", name="b.txt"), node(page, "s0"))
    drag(page, shelf.get_by_role("button", name="Lawyer"), zone(page, "s1", "add"))
    shelf.get_by_role("button", name="run_python").press("Enter")
    page.keyboard.type("Law\n")
    design = stored()
    assert [(one.goal, one.tools) for one in design.agents] == [
        ("Write well.", ("read_file",)),
        ("Find the catch.", ("run_python",)),
    ]
    assert [(step.attachments, step.agents) for step in design.steps] == [
        (("b.txt",), ("@writer",)),
        ((), ("@writer", "@lawyer")),
    ]


def test_typing_down_a_column_on_a_loaded_machine_loses_nothing(page, opened):
    stored = opened(chain(12))
    with ExitStack() as load:
        for _ in range(2 * os.cpu_count()):
            load.callback(load.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"])).kill)
        for column, delay in (("Title", 0), ("Expected output", 25)):
            cell(page, "plan", 0, column).click()
            page.keyboard.type("".join(f"Café {column[0]} {row}\n" for row in range(12)), delay=delay)
    assert [(step.title, step.expected_output) for step in stored().steps] == [
        (f"Café T {row}", f"Café E {row}") for row in range(12)
    ]


def test_a_gesture_whose_receipt_was_lost_to_a_reload_is_applied_once(page, actions, opened):
    stored = opened(chain(1))
    node(page, "s0").press("n")
    page.keyboard.type("Once")
    page.evaluate(
        """() => {
            const store = sessionStorage.setItem.bind(sessionStorage);
            Storage.prototype.setItem = (name, queue) => queue.includes("Once") && store(name, queue);
        }"""
    )
    page.keyboard.press("Enter")
    expect(page.get_by_text("2 steps")).to_be_visible()
    assert "Once" in page.evaluate("JSON.stringify(sessionStorage)")
    page.reload()
    assert [step.label for step in stored().steps] == ["s0", "Once"]


def test_rows_are_pasted_and_dragged_and_no_column_is_off_screen(page, opened):
    page.set_viewport_size({"width": 1280, "height": 900})
    stored = opened(chain(2))
    cell(page, "plan", 1, "Title").click()
    page.evaluate(
        """text => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text/plain", text);
            document.activeElement.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}));
        }""",
        f"Cost\t{'Add it up. ' * 30}\nSend\tSend it.\tWriter\tCost, s0\n",
    )
    expect(cell(page, "plan", 2, "Input steps").locator("span")).to_have_text(["Cost", "s0"])
    assert cell(page, "plan", 1, "Instruction").bounding_box()["height"] > 60
    assert page.get_by_role("columnheader").evaluate_all(
        "all => all.every(one => one.getBoundingClientRect().right < 1280)"
    )
    drag(page, row_of(page, "plan", 0).locator(".handle"), row_of(page, "plan", 1))
    assert [step.label for step in stored().steps] == ["Cost", "s0", "Send"]
    cell(page, "plan", 0, "Title").press("Alt+ArrowDown")
    assert [step.label for step in stored().steps] == ["s0", "Cost", "Send"]


def test_a_hundred_steps_are_searched_fitted_and_zoomed(page, opened):
    opened(chain(100))
    press(page, "Find a step")
    page.keyboard.type("s87\n")
    expect(node(page, "s87")).to_be_in_viewport(ratio=0.9)
    expect(page.get_by_label("Instruction", exact=True)).to_have_value("Do s87.")
    expect(node(page, "s0")).not_to_be_in_viewport()
    press(page, "Fit the plan")
    for title in ("s0", "s99"):
        expect(node(page, title)).to_be_in_viewport()
    width = node(page, "s50").bounding_box()["width"]
    press(page, "Zoom in")
    assert node(page, "s50").bounding_box()["width"] == pytest.approx(1.25 * width, rel=0.01)


def test_a_step_is_tried_beside_its_last_try_and_the_run_keeps_it(page, model, endpoint, opened):
    model.draft = in_turn("The input.", "First try.", "Second try.", None)
    opened(chain(3))
    node(page, "s1").click()
    press(page, "Try this step")
    expect(page.locator(".st-key-this-try")).to_contain_text("First try.")
    page.get_by_label("Instruction", exact=True).fill("Do it better.")
    press(page, "Try this step")
    expect(page.locator(".st-key-this-try")).to_contain_text("Second try.")
    expect(page.locator(".st-key-last-try")).to_contain_text("First try.")
    press(page, "Approve and run")
    expect(result(page)).to_be_visible()
    assert len(asked(endpoint, "draft")) == 4


def test_a_working_node_shows_its_agent_its_round_and_its_last_lines(page, actions, model):
    hold = threading.Event()
    model.draft = for_step("b", in_turn("Too short.", Say("A longer second draft.", hold=hold)))
    model.verdict = for_step(
        "b", in_turn({"verdict": "revise", "feedback": "More.", "digest": "", "plan": "keep"}, None)
    )
    page.goto(f"/run?id={started(actions, team({'a': '', 'b': 'a'}, 'standard'))}")
    expect(node(page, "b")).to_contain_text("Writer · round 2")
    expect(node(page, "b")).to_contain_text("A longer")
    expect(page.get_by_label("a gave b")).to_contain_text("words")
    hold.set()
    expect(result(page)).to_have_text("A longer second draft.")
