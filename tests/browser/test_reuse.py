"""From one design to a team that serves a folder, a sheet and another program."""

import json
from urllib.request import ProxyHandler, Request, build_opener

import openpyxl
import pytest
from playwright.sync_api import expect

from autoagents_studio.core.design.files import team_file
from support.endpoint import Say, in_turn
from support.grid import open_row
from support.model import prompt
from support.screen import at_rest, choose, diagram, node, press, result
from support.teams import asked, team, until

pytestmark = pytest.mark.browser

PLAN = team({"read": "", "join": "read"}) | {"task": "Review the contracts of Acme."}


def file(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def test_a_design_becomes_a_team_that_runs_over_a_folder_and_one_item_is_fixed(page, actions, model, endpoint):
    model.parameters = {"parameters": [{"name": "company", "description": "Its name", "value": "Acme"}]}
    page.goto(f"/design?id={actions.designs.create(team_file.from_dict(PLAN), 'Typed')}")
    open_row(page, "plan", 0)
    page.get_by_text("For each, and when").click()
    choose(page.get_by_role("combobox", name="Runs"), "Each attachment")
    expect(diagram(page)).to_contain_text("for each attachment")
    page.get_by_role("tab", name="Reuse").click()
    press(page, "Make this reusable")
    press(page, "Keep the change")
    expect(page.get_by_label("What to fill in")).to_have_value("Its name")
    at_rest(page)
    press(page, "Save team")
    page.get_by_role("link", name="Run it once").click()

    page.get_by_label("company", exact=True).fill("Birch")
    page.get_by_label("The documents to go through").locator("input").set_input_files(
        [file(f"c{n:02}.txt", f"Contract {n}.") for n in range(20)]
    )
    until(
        lambda: page.get_by_test_id("stFileChip").count() and not page.get_by_test_id("stFileChipIconSpinner").count()
    )
    at_rest(page)
    press(page, "Run")
    expect(result(page)).to_be_visible()
    assert ["contracts of Birch" in prompt(body) for body in asked(endpoint, "draft")] == [True] * 21

    page.get_by_role("tab", name="Steps").click()
    expect(diagram(page)).to_contain_text("20 of 20 items")
    node(page, "read").click()
    press(page, "c03.txt")
    press(page, "Edit output")
    page.get_by_role("textbox", name="Output").fill("Mine.")
    press(page, "Save")
    expect(page.get_by_text("You edited its output.")).to_be_visible()
    at_rest(page)
    press(page, "Resume")
    expect(result(page)).to_be_visible()
    assert ["## c03.txt\n\nMine." in prompt(body) for body in asked(endpoint, "draft")[21:]] == [True]


def test_a_sheet_is_tried_on_three_rows_run_and_downloaded(page, actions, endpoint):
    plan = team({"a": ""}) | {"task": "Assess {{company}}.", "parameters": [{"name": "company"}]}
    page.goto(f"/use?team={actions.library.save_team(team_file.from_dict(plan), 'Assessor')}")
    page.get_by_role("tab", name="For each row").click()
    page.get_by_label("A table, as CSV").locator("input").set_input_files(
        file("firms.csv", "Firm;Note\n" + "".join(f"F{n};x\n" for n in range(50)))
    )
    expect(page.get_by_text("no column for the parameter 'company'")).to_be_visible()
    choose(page.get_by_role("combobox", name="company"), "1. Firm")
    press(page, "Try 3 rows first")
    expect(page.get_by_text("Estimate for the other 47 rows: 47 calls")).to_be_visible()
    at_rest(page)
    page.get_by_role("button", name="Run the rest").dblclick(delay=40)
    expect(page.get_by_text("50 done")).to_be_visible()
    at_rest(page)
    with page.expect_download() as download:
        press(page, "Excel")
    with download.value.path().open("rb") as saved:
        rows = list(openpyxl.load_workbook(saved).active.values)
    assert ([row[:3] for row in rows[1:]], len(endpoint.requests)) == ([(f"F{n}", "x", "done") for n in range(50)], 50)
    page.goto("/library?shelf=Batches")
    expect(page.get_by_role("link", name="Assessor on firms.csv")).to_be_visible()


def test_a_token_from_settings_calls_the_app_on_its_own_port(page, app, model):
    model.draft = in_turn(Say(tool_calls=[("write_file", {"path": "a.html", "content": "<p>"})]), "Done.")
    page.goto("/settings?section=API")
    page.get_by_label("A new token's name").fill("My script")
    press(page, "Make a token")
    token = page.locator("code", has_text="aas_").inner_text()

    def call(path, body=None):
        request = Request(
            f"{app}/api/runs{path}", body and json.dumps(body).encode(), {"Authorization": f"Bearer {token}"}
        )
        return build_opener(ProxyHandler({})).open(request)

    run_id = json.load(call("", {"team": team({"a": ""}, tools=["write_file"])}))["id"]
    until(lambda: json.load(call(f"/{run_id}"))["status"] == "done")
    assert call(f"/{run_id}/files/a.html").headers.get_all("Content-Security-Policy") == ["sandbox"]


def test_a_cap_that_was_typed_for_one_batch_is_gone_for_the_next_and_a_row_leads_back(page, actions):
    plan = team({"a": ""}) | {"task": "Assess {{firm}}.", "parameters": [{"name": "firm"}]}
    team_id = actions.library.save_team(team_file.from_dict(plan), "Capped")

    def set_up():
        page.get_by_role("tab", name="For each row").click()
        page.get_by_label("A table, as CSV").locator("input").set_input_files(file("firms.csv", "firm\nA\nB\n"))
        return page.get_by_label("Cap on calls")

    page.goto(f"/use?team={team_id}")
    set_up().fill("1")
    press(page, "Run 2 rows")
    expect(page.get_by_text("It has reached its cap of 1 call.")).to_be_visible()
    page.go_back()
    expect(set_up()).to_have_value("")

    batch = actions.batches.listed()[0][0]
    page.goto(f"/run?id={actions.batches.results(batch.id).rows[0].run}")
    page.get_by_role("link", name="A row of the batch").click()
    expect(page.get_by_role("heading", name="Capped on firms.csv")).to_be_visible()
