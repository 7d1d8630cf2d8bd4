"""A team on each row of a table."""

import csv
import io
import re
from datetime import datetime

import openpyxl
import pytest

from autoagents_studio import BadInput
from autoagents_studio.core.design import team_file
from autoagents_studio.core.store.jobs import Caps
from support.endpoint import Fail
from support.model import prompt
from support.teams import asked, team

TEAM = team({"a": ""}) | {
    "task": "Assess {{firm}} in {{city}}.",
    "parameters": [{"name": "firm"}, {"name": "city", "default": "Oslo"}],
}
CLEAN = "firm,note\nMüller,=1+1\nAcme,\n"


def task(body):
    return re.search(r"<task>\n(.*)", prompt(body))[1]


def rows_of(file):
    if file.suffix == ".xlsx":
        return [[cell or "" for cell in row] for row in openpyxl.load_workbook(file).active.iter_rows(values_only=True)]
    return list(csv.reader(io.StringIO(file.read_text("utf-8-sig"), newline="")))


@pytest.fixture
def batch(studio, model, tmp_path):
    def run(table, team=TEAM, out="out.csv", **more):
        (tmp_path / "table").write_bytes(table.encode() if isinstance(table, str) else table)
        report = studio.batch(team, tmp_path / "table", out=tmp_path / out, **more)
        return report, rows_of(tmp_path / out)

    model.draft = task
    return run


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize(
    "table",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        "\ufeffSuppliers, 2026\n\n FIRM ,note,\nMüller,=1+1,\n,,\nAcme\n",
        workbook([["Read me"]], [["Suppliers"], [], ["Firm", "note"], ["Müller", "x"], ["Acme"]]),
    ],
    ids=["clean", "Excel in Germany", "Unicode text", "with a title", "workbook"],
)
def test_a_table_as_people_save_it_gives_the_same_rows(batch, table):
    report, (header, *rows) = batch(table)
    assert (report["status"], [name.lower() for name in header]) == (
        "done",
        ["firm", "note", "status", "result", "run"],
    )
    assert [(row[0], *row[2:4]) for row in rows] == [
        ("Müller", "done", "Assess Müller in Oslo."),
        ("Acme", "done", "Assess Acme in Oslo."),
    ]


@pytest.mark.parametrize("out", ["out.csv", "out.xlsx"])
def test_fields_get_columns_no_cell_is_a_formula_and_no_column_is_lost(batch, studio, model, tmp_path, out):
    plan = TEAM | {"steps": [TEAM["steps"][0] | {"fields": {"risks": "list", "legal": "yes_no"}}]}
    model.draft = "=cmd()"

    _, (header, row) = batch(workbook([["firm", "Status", "due"], ["Acme", "new", datetime(2026, 3, 1)]]), plan, out)

    assert header == ["firm", "Status (given)", "due", "status", "result", "run", "risks", "legal"]
    assert row[:4] + row[6:] == ["Acme", "new", "2026-03-01", "done", "one; two", "yes"]
    assert studio.show(row[5])["parameters"] == {"firm": "Acme", "city": "Oslo"}
    assert (
        row[4] == "'=cmd()"
        if out == "out.csv"
        else openpyxl.load_workbook(tmp_path / out).active["E2"].data_type == "s"
    )


def test_a_cap_and_a_failure_repeat_no_finished_row(batch, studio, model, endpoint, tmp_path):
    model.draft = lambda body: Fail(401) if "F3" in task(body) else task(body)
    paused, rows = batch("firm\n" + "".join(f"F{n}\n" for n in range(8)), max_calls=2, settings={"parallel": 1})
    assert (paused["status"], [row[1] for row in rows[1:4]], len(endpoint.requests)) == (
        "paused",
        ["done", "done", "paused"],
        2,
    )

    failed = studio.resume(paused["id"], max_calls=99)
    model.draft = task
    studio.resume(paused["id"], out=tmp_path / "again.csv")

    assert [row["status"] for row in failed["rows"]] == ["done"] * 3 + ["failed"] + ["done"] * 4
    assert [task(body)[7:9] for body in endpoint.requests] == [*(f"F{n}" for n in range(8)), "F3"]
    assert ({row[1] for row in rows_of(tmp_path / "again.csv")[1:]}, studio.runs()) == ({"done"}, [])


def test_a_trial_runs_three_rows_and_the_rest_follow(actions, endpoint):
    orders, design = actions.batch_orders, team_file.from_dict(TEAM)
    table = orders.table(design, "t.csv", b"firm\nA\nB\nC\nD\nE\n")
    study = orders.study(design, "Team", table, orders.matched(design, table))

    actions.headless.wait(batch_id := actions.batches.start(study, Caps(), as_trial=True))
    assert (actions.batches.find(batch_id).status, len(endpoint.requests), orders.estimate(study, 2).low.calls) == (
        "paused",
        3,
        2,
    )
    actions.headless.wait(actions.batches.resume(batch_id))
    assert (actions.batches.results(batch_id).counts, len(endpoint.requests)) == ({"done": 5}, 5)

    actions.batches.delete(batch_id)
    assert actions.batches.listed() == ([], 0)


def test_a_row_gets_its_own_attachment_in_place_of_the_expected_one_and_the_shared_ones(batch, endpoint, tmp_path):
    (folder := tmp_path / "files").mkdir()
    for name in ("a", "b", "policy"):
        (folder / f"{name}.txt").write_text(f"Text of {name}.")
    plan = TEAM | {"attachments": ["contract.pdf"]}

    batch("firm,Document\nA,a.txt\nB,B.TXT\n", plan, attach=[folder])

    seen = {task(body)[7]: sorted(re.findall(r"Text of (\w+)", prompt(body))) for body in asked(endpoint)}
    assert seen == {"A": ["a", "policy"], "B": ["b", "policy"]}


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("name\nAcme\n", "no column for the parameter 'firm'"),
        ("firm,city\nAcme,Rome\n,Bern\n", "row 3: 'firm' is empty"),
        ("firm,Firm\nA,B\n", "two columns called 'firm'"),
        ("firm,city\n", "no row below its header"),
        ("firm,city\nAcme, Inc.,Rome\n", "row 2: 'Rome' is in a column that has no header"),
        ("firm,attachment\nAcme,/etc/passwd\n", "'/etc/passwd' is not among the attachments"),
        ("firm\n" + "A\n" * 10_001, "more than 10,000 rows"),
        (workbook([["firm"], ["A"]], [["firm"], ["B"]]), "could be the table"),
    ],
    ids=range(8),
)
def test_a_table_that_would_stop_a_row_is_refused_before_any_call(batch, endpoint, table, words):
    with pytest.raises(BadInput, match=words):
        batch(table)
    assert not endpoint.requests


def test_the_results_file_is_checked_first(batch, endpoint):
    with pytest.raises(BadInput, match=r"\.csv or \.xlsx"):
        batch(CLEAN, out="out.txt")
    assert not endpoint.requests
