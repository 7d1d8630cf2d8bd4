"""The Run page, used in a hurry."""

import threading

import pytest
from playwright.sync_api import expect

from support.endpoint import Fail, Say, in_turn
from support.model import instruction
from support.run_page import settled, started
from support.screen import at_rest, node, press, result
from support.teams import for_step, team

pytestmark = pytest.mark.browser

CHAIN = {"a": "", "b": "a", "c": "b"}


def button(page, name):
    return page.get_by_role("button", name=name)


def test_a_double_click_starts_one_run_and_a_later_click_another(page, studio, actions):
    old = settled(actions, team({"a": ""}) | {"task": "Click twice."})
    page.goto(f"/run?id={old}")
    page.get_by_role("textbox", name="What should change?").fill("Shorter.")
    button(page, "Revise the result").dblclick(delay=40)
    expect(page.get_by_text("Run 2: 'a' sent back with “Shorter.”")).to_be_visible()

    for number in (3, 4):
        expect(result(page)).to_be_visible()
        at_rest(page)
        press(page, "More")
        button(page, "Run again").dblclick(delay=40)
        expect(page.get_by_text(f"Run {number}:")).to_be_visible()
    at_rest(page)
    assert [run["title"] for run in studio.runs()].count("Click twice.") == 4


def test_an_output_is_kept_while_it_is_typed_and_can_be_edited_again(page, actions):
    run_id = settled(actions, team(CHAIN), breakpoints={"c"})
    page.goto(f"/run?id={run_id}&step=b")
    output = page.get_by_role("textbox", name="Output")
    press(page, "Edit output")
    output.fill("Half")
    page.keyboard.press("Escape")
    press(page, "Edit memory")
    page.get_by_role("textbox", name="Dynamic memory").fill("A fact.")
    press(page, "Save")
    expect(page.get_by_text("You edited its memory.")).to_be_visible()

    press(page, "Edit output")
    expect(output).to_have_value("Half")
    output.fill("Half and the rest.")
    press(page, "Save")
    expect(page.get_by_text("You edited its memory and edited its output.")).to_be_visible()
    press(page, "Edit output")
    expect(output).to_have_value("Half and the rest.")
    output.fill("Second thoughts.")
    press(page, "Save")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert actions.inspection.step(run_id, "b").output == "Second thoughts."


def test_the_panel_follows_the_run_and_a_note_survives_its_progress(page, actions, model):
    holds = {f"Do {id_}.": threading.Event() for id_ in CHAIN}
    model.draft = lambda body: Say("Done.", hold=holds[instruction(body)])
    page.goto(f"/run?id={(run_id := started(actions, team(CHAIN)))}")
    for id_ in "ab":
        expect(node(page, id_)).to_have_attribute("aria-current", "true")
        holds[f"Do {id_}."].set()
    expect(node(page, "c")).to_have_attribute("aria-current", "true")
    assert "step=" not in page.url

    node(page, "b").click()
    press(page, "Send back")
    note = page.get_by_role("textbox", name="What should change?")
    note.press_sequentially("Name the")
    holds["Do c."].set()
    actions.headless.wait(run_id)
    expect(page.get_by_text("3 of 3 steps")).to_be_attached()
    page.keyboard.type(" dates.")
    expect(note).to_have_value("Name the dates.")
    press(page, "Save")
    expect(page.get_by_role("listitem").filter(has_text="b: you sent it back")).to_be_visible()


def test_a_failed_run_goes_on_with_another_setting(page, actions, model, endpoint):
    model.draft = for_step("b", in_turn(Fail(401), None))
    page.goto(f"/run?id={settled(actions, team(CHAIN))}")
    press(page, "Change settings")
    page.get_by_role("textbox", name="Tokens per reply").fill("1,500")
    press(page, "Save")
    expect(page.get_by_role("dialog")).to_have_count(0)
    press(page, "Try again")
    expect(result(page)).to_be_visible()
    assert [body["max_tokens"] for body in endpoint.requests] == [4000, 4000, 1500, 1500]
