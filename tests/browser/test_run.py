import json
import re
import threading
import zipfile
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from autoagents_studio.core.store.job_kinds import RunSpec
from autoagents_studio.core.store.job_store import Caps
from support.endpoint import Raw, Say, chunk, in_turn
from support.model import instruction, prompt
from support.run_page import AWKWARD, propose_change, settled, started
from support.screen import diagram, press, result
from support.teams import asked, for_step, outputs, team, until

pytestmark = pytest.mark.browser

CHAIN = {"a": "", "b": "a", "c": "b"}


def test_stepping_stops_before_each_step_and_an_edited_memory_reaches_the_model(page, actions, endpoint):
    page.goto(f"/run?id={settled(actions, team(CHAIN), stepwise=True)}")
    expect(page.get_by_text("Stopped before 'a'.")).to_be_visible()
    press(page, "Next step")
    expect(page.get_by_text("Stopped before 'b'.")).to_be_visible()
    assert [instruction(body) for body in endpoint.requests] == ["Do a."]

    page.get_by_role("tab", name="Was given").click()
    expect(page.get_by_text("The output of 'a'")).to_be_visible()
    press(page, "Edit memory")
    memory = page.get_by_role("textbox", name="Dynamic memory")
    expect(memory).to_have_value(re.compile("Output for 'Do a.'"))
    memory.fill("The gate code is 4711.")
    press(page, "Save")
    expect(page.get_by_text("Written by you")).to_be_visible()
    press(page, "Run to the end")

    expect(result(page)).to_contain_text("Output for 'Do c.'")
    (told,) = map(prompt, asked(endpoint, step="b"))
    assert "The gate code is 4711." in told
    assert "Output for 'Do a.'" not in told


def test_sending_a_step_back_marks_what_is_redone_and_then_redoes_only_that(page, studio, actions, endpoint):
    old = settled(actions, team({"a": "", "b": "", "c": "a b"}))
    before = outputs(studio.show(old))
    endpoint.requests.clear()
    page.goto(f"/run?id={old}&step=b")
    press(page, "Send back")
    page.get_by_role("textbox", name="What should change?").fill("Name the dates.")
    press(page, "Save")

    expect(page.get_by_text("2 steps will be redone, and 1 kept.")).to_be_visible()
    expect(page.get_by_role("listitem").filter(has_text="b: you sent it back")).to_be_visible()
    expect(page.get_by_role("listitem").filter(has_text="c: its input 'b' is redone")).to_be_visible()
    expect(page.get_by_text("Estimate for the rest: 2 calls")).to_be_visible()
    expect(diagram(page)).to_contain_text("Kept")
    assert endpoint.requests == []

    press(page, "Resume")
    expect(result(page)).to_be_visible()
    assert [instruction(body) for body in endpoint.requests] == ["Do b.", "Do c."]
    assert "Name the dates." in prompt(endpoint.requests[0])
    assert parse_qs(urlsplit(page.url).query)["id"] != [old]
    assert outputs(studio.show(old)) == before


def test_a_cap_pauses_the_run_and_raising_it_repeats_nothing(page, actions, endpoint):
    run_id = settled(actions, team(CHAIN), caps=Caps(calls=2))
    page.goto(f"/run?id={run_id}")
    expect(page.get_by_text("It has reached its cap of 2 calls.")).to_be_visible()
    page.get_by_label("Cap on calls").fill("9")
    press(page, "Raise the cap and resume")
    expect(result(page)).to_contain_text("Output for 'Do c.'")
    assert len(endpoint.requests) == 3
    assert actions.runs.find(run_id).caps == Caps(calls=9)


def test_text_streams_in_and_a_cancel_after_a_reload_drops_the_call(page, studio, actions, model, endpoint):
    model.draft = for_step("b", Raw([chunk(content="Still writing. ")] * 2000, pause=0.1))
    dropped, run_id = endpoint.dropped, started(actions, team(CHAIN))
    page.goto(f"/run?id={run_id}")
    expect(diagram(page).get_by_text("Still writing.")).to_be_visible()
    page.reload()
    expect(diagram(page)).to_contain_text("Running")
    press(page, "Cancel run")
    press(page, "Yes, cancel it")
    expect(page.get_by_text("This run was cancelled.")).to_be_visible()
    until(lambda: endpoint.dropped > dropped)
    assert studio.show(run_id)["status"] == "cancelled"
    assert asked(endpoint, step="c") == []


def test_an_accepted_change_of_plan_is_what_the_later_step_is_told(page, actions, model, endpoint):
    propose_change(model)
    run_id = settled(actions, team({"a": "", "b": "a"}, "standard"), spec=RunSpec(plan_changes_wait=True))
    page.goto(f"/run?id={run_id}")
    expect(page.get_by_text("It needs more care.")).to_be_visible()
    expect(page.locator("ins")).to_contain_text("with care")
    press(page, "Accept the change")
    expect(result(page)).to_contain_text("Output for 'Do b with care.'")
    assert asked(endpoint, "draft", "b") == []


def test_an_answer_that_is_being_typed_survives_other_steps_and_reaches_the_agent(page, actions, model, endpoint):
    hold, asking = threading.Event(), in_turn(Say(tool_calls=[("ask_user", {"question": "Which garden?"})]), None)
    model.draft = lambda body: for_step("a", asking)(body) or for_step("b", Say("B.", hold=hold))(body)
    page.goto(f"/run?id={started(actions, team({'a': '', 'b': '', 'c': 'a b'}, tools=['ask_user']))}")
    expect(page.get_by_text("Which garden?")).to_be_visible()
    answer = page.get_by_role("textbox", name="Your answer")
    answer.press_sequentially("The one by")
    hold.set()
    expect(page.get_by_text("1 of 3 steps")).to_be_visible()
    expect(page.get_by_role("button", name="Pause")).to_have_count(0)
    page.keyboard.type(" the river")
    expect(answer).to_have_value("The one by the river")
    press(page, "Send answer")
    expect(result(page)).to_be_visible()
    assert asked(endpoint, step="a")[-1]["messages"][-1]["content"] == "The one by the river"


def test_a_finished_run_shows_its_text_as_written_and_downloads_in_every_form(page, actions, model, tmp_path):
    model.draft = in_turn(Say(tool_calls=[("write_file", {"path": "notes/day.txt", "content": "Rain."})]), AWKWARD)
    run_id = settled(actions, team({"a": ""}, tools=["write_file"]) | {"task": AWKWARD})
    page.goto(f"/run?id={run_id}")
    expect(result(page)).to_have_text(AWKWARD)
    expect(page.get_by_role("heading", level=2)).to_have_text(actions.runs.find(run_id).title)

    def downloaded(name):
        with page.expect_download() as download:
            press(page, name)
        download.value.save_as(tmp_path / download.value.suggested_filename)
        return tmp_path / download.value.suggested_filename

    assert downloaded("Download file").read_text() == "Rain."
    page.locator(".st-key-run-buttons").get_by_role("button", name="Download").click()
    assert downloaded("Result as Markdown").read_text() == f"{AWKWARD}\n"
    with zipfile.ZipFile(downloaded("Result and files as zip")) as archive:
        assert sorted(archive.namelist()) == ["notes/day.txt", "result.md"]
    assert json.loads(downloaded("Whole run as JSON").read_text())["result"] == AWKWARD
    report = downloaded("Whole run as HTML report")

    page.keyboard.press("Escape")
    page.get_by_role("tab", name="Timeline").click()
    expect(page.get_by_test_id("stVegaLiteChart")).to_contain_text("Tool call")
    page.goto(report.as_uri())
    expect(page.locator(".card").first).to_have_text(AWKWARD)
    expect(page.locator("script, img")).to_have_count(0)
