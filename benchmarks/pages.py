"""How fast the pages are and how much memory the app takes, in Chromium against the scripted endpoint.

    python -m benchmarks.pages

A time runs from a key or a click until the page shows its effect, on the browser's own clock. The two sides of a
ratio take turns, and each figure is a median. Memory is read from /proc, so this needs Linux.
"""

import os
import re
import sys
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from playwright.sync_api import expect

from autoagents_studio import Studio
from autoagents_studio.core.actions.runs.runs import RunOptions
from autoagents_studio.core.design.files import team_file
from support import grid
from support.app import chromium, served
from support.endpoint import ScriptedEndpoint
from support.model import ScriptedModel
from support.screen import at_rest, saved

TURNS, WARM_UP = 9, 2
PATIENCE_MS = 180_000
DIAGRAM = ".canvas .node"

BARE_TABLE = """
import pandas as pd
import streamlit as st

st.set_page_config(layout="wide")
rows = pd.DataFrame({"open": "", "#": range(1, 51), "Title": [f"Step {n}" for n in range(50)], "Agents": "Agent"})
with st.container(key="plan"):
    narrow = {name: st.column_config.Column(width=40, pinned=True) for name in ("open", "#")}
    edited = st.data_editor(rows, hide_index=True, column_config=narrow)
st.text(edited["Title"][0])
"""
SERVE_BARE = """
import sys
from streamlit.web import cli

options = "--server.address=127.0.0.1 --browser.gatherUsageStats=false --server.fileWatcherType=none"
options += " --runner.postScriptGC=false"  # as in the app
cli.main(["run", sys.argv[1], "--server.port", sys.argv[-1], *options.split()])
"""
# The clock starts at the last key or click, and stops in the frame after the text has appeared.
STOPWATCH = """([selector, text]) => {
    let start;
    for (const kind of ["keydown", "pointerdown"]) addEventListener(kind, event => start = event.timeStamp, true);
    window.lap = new Promise(resolve => new MutationObserver((_, observer) => {
        if ([...document.querySelectorAll(selector)].some(element => element.textContent.includes(text))) {
            observer.disconnect();
            requestAnimationFrame(() => resolve(performance.now() - start));
        }
    }).observe(document.body, {subtree: true, childList: true, characterData: true}));
}"""


def team(steps, agents=20):
    """Three branches abreast, which join at every tenth step."""
    rows, ends = [], []
    for number in range(steps):
        joins = number % 10 == 9
        needs = ends if joins else [ends[0]] if len(ends) == 3 else [f"s{number // 10 * 10 - 1}"] * (number >= 10)
        ends = [] if joins else [*ends[-2:], f"s{number}"]
        rows.append(
            {
                "id": f"s{number}",
                "title": f"Step {number}",
                "instruction": f"Work out part {number} of the report.",
                "expected_output": "A page of findings.",
                "agents": [f"Agent {number % agents}"],
                "needs": needs,
            }
        )
    people = [{"name": f"Agent {n}", "profile": "Knows the field.", "goal": "Get it right."} for n in range(agents)]
    return team_file.from_dict({"task": f"A report in {steps} steps", "agents": people, "steps": rows})


def timed(page, act, selector, text):
    """In milliseconds. The page is then left to finish, so that the next turn does not pay for this one."""
    page.evaluate(STOPWATCH, [selector, text])
    act()
    lap = page.evaluate("window.lap")
    at_rest(page)
    page.wait_for_timeout(200)
    return lap


def in_turns(*sides):
    laps = [[side(turn) for side in sides] for turn in range(WARM_UP + TURNS)]
    return [median(times) for times in zip(*laps[WARM_UP:], strict=True)]


def ratio_row(work, ours, other, against, most):
    print(f"| {work} | {ours:,.0f} ms | {other:,.0f} ms, {against} | {ours / other:.2f} × | at most {most} × |")


def megabytes(url, field):
    """Of the child process that serves this address. `VmRSS` is what it holds now, and `VmHWM` the most so far."""
    children = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
    port = f"--port\0{url.rpartition(':')[2]}\0"
    (pid,) = (pid for pid in children if port in Path(f"/proc/{pid}/cmdline").read_text())
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024 / 1e6


@contextmanager
def tab(browser, url):
    with browser.new_context(viewport={"width": 1440, "height": 1000}) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.goto(url)
        yield page


@contextmanager
def app():
    """The app's address, and the actions on its new home folder."""
    with TemporaryDirectory() as home, Studio(home) as studio:
        variables = {name: os.environ[name] for name in ("OPENAI_BASE_URL", "AUTOAGENTS_MODEL")}
        with served(variables | {"AUTOAGENTS_HOME": home}) as url:
            yield url, studio.actions()


def cell_edit(browser, url, actions):
    def edit(page, type_, selector, key="Tab"):
        def turn(_):
            type_(page, f"Edit no{(number := next(edits))}x")
            return timed(page, lambda: page.keyboard.press(key), selector, f"Edit no{number}x")

        return turn

    def in_ours(page, text):
        grid.type_in_cell(page, "plan", 0, "Title", text)
        saved(page)

    def in_bare(page, text):
        page.locator(".dvn-scroller").dblclick(position={"x": 130, "y": 52}, delay=50)
        page.locator(".gdg-input").fill(text)
        page.wait_for_timeout(100)

    edits = count()

    with TemporaryDirectory() as folder:
        (script := Path(folder, "bare.py")).write_text(BARE_TABLE)
        with (
            served({}, [sys.executable, "-c", SERVE_BARE, str(script)], cwd=folder) as bare_url,
            tab(browser, bare_url) as bare,
            tab(browser, f"{url}/design?id={actions.designs.create(team(50), 'Created')}") as ours,
        ):
            stored = edit(ours, in_ours, ".st-key-row strong")
            on_canvas, confirmed, other = in_turns(
                edit(ours, in_ours, DIAGRAM), stored, edit(bare, in_bare, "[data-testid=stText]", "Enter")
            )
    ratio_row("Cell edit to the canvas, 20 agents and 50 steps", on_canvas, other, "a bare table", 1)
    ratio_row("The same, until it is stored and the side panel is redrawn", confirmed, other, "a bare table", 3)


def long_run(browser, url, actions):
    """The app runs both plans itself, with their page open."""
    with ExitStack() as stack:
        pages = []
        for steps in (1000, 100):
            design_id = actions.designs.create(team(steps), "Created")
            pages.append(page := stack.enter_context(tab(browser, f"{url}/design?id={design_id}")))
            page.get_by_role("button", name="Approve and run").click()
            expect(page.locator(".st-key-run-result")).to_be_visible()
        peak = megabytes(url, "VmHWM")

        def open_run(page, steps):
            def turn(_):
                page.get_by_role("link", name="Library").click()
                page.get_by_role("tab", name="Runs").click()
                expect(page.get_by_text("2 runs", exact=True)).to_be_visible()
                link = page.get_by_role("link", name=f"A report in {steps} steps")
                result = timed(page, link.click, ".st-key-run-result", "word")
                return result + timed(page, page.get_by_role("tab", name="Steps").click, DIAGRAM, "gives the result")

            return turn

        times = in_turns(*map(open_run, pages, (1000, 100)))
    ratio_row("Run page at 1,000 steps: its result, then its diagram and a step", *times, "at 100 steps", 2)
    return peak


def library(browser):
    def library_of(stack, runs):
        url, actions = stack.enter_context(app())
        design, store = team(10, 2), actions.runs._store
        with store.transaction():
            for number in range(runs):
                store.jobs.change(
                    actions.runs.record(design, RunOptions(), None, [], "", f"Run {number}"), status="done"
                )
        page = stack.enter_context(tab(browser, f"{url}/library"))

        def turn(_):
            lap = timed(page, page.get_by_role("tab", name="Runs").click, "p", f"{runs:,} runs")
            page.get_by_role("tab", name="Designs").click()
            expect(page.get_by_text(f"{runs:,} runs")).to_have_count(0)
            return lap

        return turn

    with ExitStack() as stack:
        times = in_turns(library_of(stack, 10_000), library_of(stack, 1000))
    ratio_row("Library at 10,000 runs", *times, "at 1,000 runs", 2)


def main():
    expect.set_options(timeout=PATIENCE_MS)
    model = ScriptedModel()
    model.draft = " ".join(["word"] * 200)
    print("| work | measured | against | ratio | target |\n| --- | --- | --- | --- | --- |")
    with ScriptedEndpoint(model) as endpoint, chromium() as browser:
        os.environ.pop("AUTOAGENTS_DATABASE_URL", None)
        os.environ.update(OPENAI_BASE_URL=endpoint.url, AUTOAGENTS_MODEL="scripted")
        with app() as (url, actions):
            cell_edit(browser, url, actions)
            at_rest = megabytes(url, "VmRSS")
            peak = long_run(browser, url, actions)
        library(browser)
    print(f"| Memory with the Design page open | {at_rest:.0f} MB | | | under 400 MB |")
    print(f"| Most memory through a watched run of 1,000 steps | {peak:.0f} MB | | | under 600 MB |")


if __name__ == "__main__":
    main()
