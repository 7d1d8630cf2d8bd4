"""Confirming and correcting a table's cells, and exporting it."""

import io
from datetime import date, datetime

import pytest
from openpyxl import load_workbook

from autoagents_studio import BadInput
from autoagents_studio.core.actions.results.tables import CellEdit
from autoagents_studio.core.tables.writing import write_xlsx
from support.contracts import CONTRACTS, FIELDS, reader, reviewing, written
from support.model import prompt
from support.teams import asked, statuses, team


@pytest.fixture
def run(studio, model, tmp_path):
    model.fields = reader(fee={"quote": "invented"})
    return lambda plan=None, texts=CONTRACTS, **more: studio.run(
        team=plan or reviewing(), attach=written(tmp_path, texts), **more
    )


@pytest.fixture
def review(actions):
    def review(run_id, row, field, action, text=""):
        cell = actions.tables.table(actions.inspection.view(run_id), "terms").rows[row].cells[field]
        return actions.exports.report(
            actions.tables.review(run_id, "terms", {cell.id: CellEdit(action=action, text=text)})
        )

    return review


def test_a_confirmed_value_verifies_the_run_in_place_and_can_be_withdrawn(run, review):
    first = run(reviewing(memo=True))

    confirmed = review(first["id"], 0, "fee", "confirm")

    assert (first["verified"], confirmed["verified"], confirmed["id"], confirmed["warnings"]) == (
        False,
        True,
        first["id"],
        [],
    )
    assert confirmed["steps"][0]["evidence"][0]["fee"]["state"] == "confirmed"
    withdrawn = review(first["id"], 0, "fee", "withdraw")
    assert (withdrawn["verified"], withdrawn["warnings"]) == (False, first["warnings"])


def test_a_correction_of_the_last_step_is_in_the_result_at_once(run, review, actions):
    first = run()

    report = review(first["id"], 0, "fee", "correct", "$1,250.50")

    assert (report["id"], report["status"], report["usage"]) == (first["id"], "done", first["usage"])
    assert (report["data"][0]["fee"], report["verified"], "1250.5" in report["result"]) == (1250.5, True, True)
    assert b"1250.5" in actions.exports.files(report["id"])["terms.csv"]


def test_a_correction_redoes_only_what_follows_and_leaves_the_ended_run_as_it_was(
    run, review, studio, actions, endpoint
):
    first = run(reviewing(memo=True))

    paused = review(first["id"], 1, "law", "correct", "Peru")
    paused = review(paused["id"], 0, "law", "correct", "Iowa")

    assert (paused["status"], statuses(paused)) == ("paused", {"terms": "done", "memo": "pending"})
    assert actions.exports.report(first["id"]) == first
    endpoint.requests.clear()
    studio.resume(paused["id"])
    assert [body.purpose for body in endpoint.requests] == ["draft", "verdict"]
    assert "| Iowa | 1200 |\n| birch.txt | Peru |" in prompt(asked(endpoint, "draft")[0])


def test_a_review_survives_reruns_while_its_document_is_unchanged(run, review):
    first = run()
    review(first["id"], 0, "fee", "correct", "7")
    review(first["id"], 1, "law", "correct", "Peru")
    kind = {"kind": {"question": "What kind is it?"}}

    again = run(reviewing(FIELDS | kind), CONTRACTS | {"birch.txt": "The laws of Chile."}, from_run=first["id"])

    assert [(row["law"], row["fee"]) for row in again["data"]] == [("Ohio", 7), ("Chile", None)]
    assert again["verified"]


def test_to_confirm_the_value_that_decides_passes_its_row_on(run, review):
    first = run(reviewing(keep={"fee": 1200}))
    assert ["acme" in one["result"] for one in (first, review(first["id"], 0, "fee", "confirm"))] == [False, True]


def test_a_value_of_the_wrong_type_is_refused(run, review):
    with pytest.raises(BadInput, match=r"'fee' cannot be '1\.250'\. It should be a number"):
        review(run()["id"], 0, "fee", "correct", "1.250")


def test_the_workbook_has_typed_values_their_evidence_and_no_formula(run, review, studio, actions, tmp_path):
    run_id = run()["id"]
    review(run_id, 1, "law", "correct", "=1+1")

    actions.documents.write(run_id, file := tmp_path / "out.xlsx")

    book = load_workbook(io.BytesIO(file.read_bytes()))
    values, evidence, warnings = ([list(row) for row in sheet.values] for sheet in book)
    assert [row[:3] for row in values] == [
        ["Item", "law", "fee"],
        ["acme.txt", "Ohio", 1200],
        ["birch.txt", "=1+1", None],
    ]
    assert "does not have this quote" in values[1][3]
    today = datetime.combine(date.today(), datetime.min.time())
    assert evidence[3] == [
        3,
        "birch.txt",
        "law",
        "=1+1",
        "corrected",
        "laws of Spain",
        "birch.txt",
        None,
        "the run's owner",
        today,
        "The model's value was: Spain",
    ]
    assert "'fee' (1200) is unconfirmed" in warnings[1][0]
    assert not any(cell.data_type == "f" for sheet in book for row in sheet for cell in row)
    assert b'"\'=1+1"' in actions.documents.data(run_id, ".csv")


def test_a_run_without_a_table_is_not_exported_as_one(studio, actions):
    with pytest.raises(BadInput, match="has no table"):
        actions.documents.data(studio.run(team=team({"a": ""}))["id"], ".xlsx")


def test_a_confirmed_figure_loses_its_mark(studio, actions, model, tmp_path):
    model.draft = "It is $4,400 or $5,500."
    run_id = studio.run(team=team({"a": ""}), attach=written(tmp_path))["id"]
    actions.tables.confirm_figure(run_id, "$4,400")
    assert actions.exports.report(run_id)["figures_to_check"] == ["$5,500"]


def test_a_row_of_the_workbook_is_as_high_as_its_text_and_a_sheet_prints_one_page_wide():
    sheet = load_workbook(io.BytesIO(write_xlsx({"a": [["Quote"], ["word " * 40], ["short"]]}))).active
    assert [sheet.row_dimensions[row].height for row in (2, 3)] == [60, None]
    assert (sheet.sheet_properties.pageSetUpPr.fitToPage, sheet.page_setup.fitToHeight) == (True, 0)
