"""The evidence grid: each cell opens its source, and is confirmed or corrected from the keyboard."""

import openpyxl
import pytest
from playwright.sync_api import expect

from support.contracts import CONTRACTS, reader, reviewing, written
from support.documents import pdf
from support.screen import at_rest, choose, press
from support.teams import until

pytestmark = pytest.mark.browser


def cell(page, text):
    return page.get_by_role("gridcell", name=text)


def test_a_double_click_confirms_one_value_and_an_attachment_opens_by_name(page, studio, model, tmp_path):
    model.fields = reader()
    run_id = studio.run(team=reviewing(), attach=written(tmp_path, CONTRACTS))["id"]
    page.goto(f"/run?id={run_id}")
    cell(page, "Ohio").click()
    page.get_by_role("button", name="Confirm", exact=True).dblclick()
    expect(page.get_by_text("1 value reviewed by you")).to_be_visible()
    expect(page.get_by_text("1 of 4 reviewed")).to_be_visible()
    page.get_by_role("tab", name="Task and team").click()
    choose(page.get_by_role("combobox", name="Read an attachment"), "birch.txt")
    expect(page.get_by_role("region", name="birch.txt")).to_contain_text("laws of Spain")


def test_a_table_is_reviewed_by_keyboard_beside_its_sources_and_exported(page, studio, actions, model, tmp_path):
    (scan := tmp_path / "cedar.pdf").write_bytes(pdf("Terms.", "It is governed by the laws of Utah."))
    model.fields = reader(fee={"quote": "invented"})
    earlier = {run["id"] for run in studio.runs()}
    first = studio.run(team=reviewing(memo=True), attach=[*written(tmp_path, CONTRACTS), scan])["id"]
    page.goto(f"/run?id={first}")
    expect(page.get_by_text("1 cell needs a look · 0 of 6 reviewed")).to_be_visible()

    cell(page, "Utah").click()
    expect(page.get_by_role("region", name="cedar.pdf, page 2").locator("mark")).to_be_visible()
    cell(page, "Ohio").click()
    expect(page.get_by_role("region", name="acme.txt").locator("mark")).to_have_text("laws of Ohio")
    for key in ("Enter", "Enter", "Enter", "F2", *"lots", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_text("'fee' cannot be 'lots'")).to_be_visible()
    expect(page.get_by_label("Right value of fee")).to_have_value("lots")
    page.get_by_label("Right value of fee").fill("$80")
    page.keyboard.press("Enter")

    expect(page.get_by_text("No cell needs a look · 4 of 6 reviewed")).to_be_visible()
    second = until(lambda: next((run["id"] for run in studio.runs() if run["id"] not in {first, *earlier}), None))
    page.wait_for_url(f"**{second}*")
    at_rest(page)
    assert [row["fee"] for row in actions.exports.report(second)["steps"][0]["data"]] == [1200, 80, None]
    with page.expect_download() as download:
        press(page, "Excel")
    download.value.save_as(file := tmp_path / "table.xlsx")
    states = [row[4] for row in openpyxl.load_workbook(file).worksheets[1].values]
    assert (states[1:5], len(studio.runs())) == (["confirmed"] * 3 + ["corrected"], len(earlier) + 2)
