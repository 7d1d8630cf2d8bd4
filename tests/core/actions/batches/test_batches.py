"""A team on each row of a table."""

import csv
import io
import re
from datetime import datetime, time, timedelta

import openpyxl
import pytest

from autoagents_studio import BadInput
from autoagents_studio.core.design.files import team_file
from autoagents_studio.core.store.job_store import Caps
from support.endpoint import Fail, Say, in_turn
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
        f"Firm\n\n{CLEAN}",
        "firm,note\nMüller,\nFIRM,Note\nAcme,\n",
        f"Task,Supplier review\nCity,Bergen\n{CLEAN}",
        workbook([["Read me"]], [["Suppliers"], [], ["Firm", "note"], ["Müller", "x"], ["Acme"]]),
    ],
    ids=[
        "clean",
        "Excel in Germany",
        "Unicode text",
        "with a title",
        "a title like a column",
        "pasted together",
        "a preamble",
        "workbook",
    ],
)
def test_a_table_as_people_save_it_gives_the_same_rows(batch, table):
    report, (header, *rows) = batch(table)
    assert (report["status"], [name.lower() for name in header]) == (
        "done",
        ["firm", "note", "status", "result", "run", "verified", "notes"],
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

    assert header == ["firm", "Status (given)", "due", "status", "result", "run", "risks", "legal", "verified", "notes"]
    due = "2026-03-01" if out == "out.csv" else datetime(2026, 3, 1)
    assert row[:4] + row[6:8] == ["Acme", "new", due, "done", "one; two", "yes"]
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
    study = orders.plan(design, "Team", table, orders.matched(design, table))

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
        ("firm,city\nAcme,#N/A\n", "row 2: A cell contains #N/A"),
        (workbook([["firm", "city"], ["Acme", "=A2"]]), "row 2: A cell contains #NOT CALCULATED"),
        ("firm\n" + "A\n" * 10_001, "more than 10,000 rows"),
        (workbook([["firm"], ["A"]], [["firm"], ["B"]]), "could be the table"),
        ("firm,city\nDraft,Rome\n\ncity,firm\nBern,Acme\n", "both row 1 and row 4 could be the header"),
        ("firm,attachment\nAcme,a.txt; b.txt\n", "names several files"),
    ],
    ids=range(12),
)
def test_a_table_that_would_stop_a_row_is_refused_before_any_call(batch, endpoint, table, words):
    with pytest.raises(BadInput, match=words):
        batch(table)
    assert not endpoint.requests


def test_the_results_file_is_checked_first(batch, endpoint):
    with pytest.raises(BadInput, match=r"\.csv or \.xlsx"):
        batch(CLEAN, out="out.txt")
    assert not endpoint.requests


@pytest.mark.parametrize(
    ("table", "header", "left_out"),
    [
        ("Supplier,Type\nA,Bug\nB,Task\nC,Bug\n", ["Supplier", "Type"], 0),
        (",Supplier\n1,A\n2,B\n3,C\n", ["", "Supplier"], 0),
        ("Supplier\nAcme\nBeta, Inc.\nGamma\n", ["Supplier"], 0),
        ("Our list\nSupplier;Type\nA;x\nB;y\nC;z\n", ["Supplier", "Type"], 1),
    ],
)
def test_a_header_that_names_no_parameter_loses_no_row(actions, table, header, left_out):
    read = actions.batch_orders.table(team_file.from_dict(TEAM), "t.csv", table.encode())
    assert (read.columns, len(read.rows), len(read.warnings)) == (header, 3, left_out)


def test_a_workbook_is_read_as_it_is_shown(batch):
    sheet = (book := openpyxl.Workbook()).active
    for row in (["firm", "city", "change"], [1234, "Bergen", -5.2], [0.15]):
        sheet.append(row)
    sheet["A2"].number_format, sheet["A3"].number_format = "00000", "0%"
    sheet.merge_cells("B2:B3")
    book.save(saved := io.BytesIO())
    _, (_, *rows) = batch(saved.getvalue())
    assert [row[2:5:2] for row in rows] == [["-5.2", "Assess 01234 in Bergen."], ["", "Assess 15% in Bergen."]]


@pytest.mark.parametrize(
    ("last", "named", "words"), [("c.tx", [], "row 4: 'c.tx' is not among"), ("c.txt", ["a.txt"], "row 3: .*a.txt")]
)
def test_each_rows_attachment_is_checked_before_any_call(batch, endpoint, tmp_path, last, named, words):
    files = [tmp_path / f"{name}.txt" for name in "abc"]
    for file in files:
        file.write_text("Text.")
    plan = TEAM | {"steps": [TEAM["steps"][0] | {"attachments": named}]}
    with pytest.raises(BadInput, match=words):
        batch(f"firm,file\nA,a.txt\nB,b.txt\nC,{last}\n", plan, attach=files)
    assert not endpoint.requests


@pytest.mark.parametrize("out", ["in.xlsx", "files/../in.xlsx", "files/prices.csv", "link.xlsx"])
def test_the_results_never_overwrite_an_input(studio, model, tmp_path, out):
    (table := tmp_path / "in.xlsx").write_bytes(workbook([["firm"], ["A"]]))
    (tmp_path / "link.xlsx").hardlink_to(table)
    (folder := tmp_path / "files").mkdir()
    (folder / "prices.csv").write_text("price\n1\n")
    before = (tmp_path / out).read_bytes()
    with pytest.raises(BadInput, match="would overwrite"):
        studio.batch(TEAM, table, out=tmp_path / out, attach=[folder])
    report = studio.batch(TEAM, table, out=tmp_path / "out.csv", attach=[folder])
    with pytest.raises(BadInput, match="would overwrite"):
        studio.resume(report["id"], out=tmp_path / out)
    assert (tmp_path / out).read_bytes() == before


def test_a_row_has_warnings_if_its_run_has(batch, studio, model):
    model.draft = in_turn(Say(tool_calls=[("list_files", {})]), "Done.")
    report, _ = batch("firm\nA\n", TEAM | team({"a": ""}, tools=["list_files"], tool_turns=1) | {"task": TEAM["task"]})
    (row,) = report["rows"]
    assert (row["has_warnings"], len(studio.show(row["run"])["warnings"])) == (True, 1)


def test_marks_around_a_header_make_no_difference(batch):
    _, (_, row) = batch("Firm*,City:\nAcme,Rome\n")
    assert row[3] == "Assess Acme in Rome."


@pytest.mark.parametrize("cell", ["2025/a.txt", "files/2025/a.txt", r"C:\Users\Ann\files\2025\A.txt"])
def test_a_cell_may_name_its_attachment_with_more_or_fewer_folders(batch, endpoint, tmp_path, cell):
    for year in ("2024", "2025"):
        (folder := tmp_path / "files" / year).mkdir(parents=True)
        (folder / "a.txt").write_text(f"Text of {year}.")
    with pytest.raises(BadInput, match="fits several attachments"):
        batch("firm,file\nA,a.txt\n", attach=[tmp_path / "files"])

    batch(f"firm,file\nA,{cell}\nB,2024/a.txt\n", attach=[tmp_path / "files"])

    seen = {task(body)[7]: re.findall(r"Text of (\w+)", prompt(body)) for body in asked(endpoint)}
    assert seen == {"A": ["2025"], "B": ["2024"]}


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("Our list\nfirm,note\nA,x\n", "left out: 1 row above the header"),
        (workbook([["firm", "city"], ["A", "Rome"]], [["firm"], ["B"]]), "The sheet 'Sheet2' is left out"),
        ("firm,attachments\nA,a.txt\n", "The column 'attachments' gives no row a file"),
        ("firm,tone\nA,warm\n", "No agent is told the value of 'tone'"),
    ],
    ids=range(4),
)
def test_what_a_batch_leaves_out_is_told(batch, table, words):
    plan = TEAM | {"parameters": [*TEAM["parameters"], {"name": "tone", "default": "dry"}]}
    assert batch(CLEAN, plan)[0]["warnings"] == []
    (warning,) = batch(table, plan)[0]["warnings"]
    assert words in warning


def test_a_run_tells_of_a_value_that_reached_no_agent(studio, model):
    plan = TEAM | {"parameters": [*TEAM["parameters"], {"name": "tone"}]}
    (warning,) = studio.run(team=plan, parameters={"firm": "A", "tone": "warm"})["warnings"]
    assert "no text has {{tone}}" in warning


def formatted(*cells, hidden=()):
    """A workbook with one column, `firm`. Each cell is a value and its number format."""
    sheet = (book := openpyxl.Workbook()).active
    sheet["A1"] = "firm"
    for number, (value, code) in enumerate(cells, 2):
        sheet.cell(number, 1, value).number_format = code
        sheet.row_dimensions[number].hidden = number in hidden
    book.save(saved := io.BytesIO())
    return saved.getvalue()


SHOWN = [
    (123, '"INV-"0000', "INV-0123"),
    (timedelta(hours=37, minutes=30), "[h]:mm", "37:30"),
    (2024001, '0000"/"000', "2024/001"),
    (123456, '00"."00"."00', "12.34.56"),
    (1234, '"A"00"B"00', "A12B34"),
    (0, '"Yes";;"No"', "No"),
    (time(9, 5), "hh:mm", "09:05"),
    (12.5, '0.0 "kg"', "12.5 kg"),
    (1234.5678, "#,##0.00", "1234.5678"),
    (datetime(2026, 3, 1), "dd/mm/yyyy", "2026-03-01"),
    (True, "General", "TRUE"),
    ("0042", "@", "0042"),
    ("17", "@", "17"),
]


def test_a_cell_arrives_as_it_is_shown_and_is_downloaded_as_it_was(batch, tmp_path):
    _, (_, *rows) = batch(formatted(*(cell[:2] for cell in SHOWN)), out="out.xlsx")

    assert [row[2] for row in rows] == [f"Assess {shown} in Oslo." for *_, shown in SHOWN]
    cells = list(openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"])[1:]
    assert [(cell.value, cell.number_format) for cell in cells] == [cell[:2] for cell in SHOWN]


def test_a_csv_files_numbers_and_dates_and_a_number_field_are_not_downloaded_as_text(batch):
    plan = TEAM | {"steps": [TEAM["steps"][0] | {"fields": {"risk": "number"}}]}
    _, (_, row) = batch("firm,n,code,due,id\nAcme,-1.50,007,2026-03-01,12345678901234567\n", plan, "out.xlsx")
    assert [*row[1:5], row[8]] == [-1.5, "007", datetime(2026, 3, 1), "12345678901234567", 1]


def test_a_text_arrives_with_what_its_format_adds(batch):
    assert batch(formatted(("123", '"INV-"@')))[1][1][0] == "INV-123"


def test_a_row_that_was_redone_with_another_plan_says_so(batch, studio):
    report, _ = batch("firm\nAcme\n")
    studio.run(team=TEAM | {"steps": [TEAM["steps"][0] | {"instruction": "Rhyme."}]}, from_run=report["rows"][0]["run"])
    assert studio.show(report["id"])["rows"][0]["notes"] == "This row was redone with a changed team or plan."


def test_hidden_rows_do_not_run_and_are_named(batch):
    report, (_, *rows) = batch(formatted(("Acme", "@"), ("Bolt", "@"), ("Cole", "@"), hidden=[3]))
    assert [row[0] for row in rows] == ["Acme", "Cole"]
    assert "hidden or filtered out in the sheet 'Sheet': 1 row (3)" in report["warnings"][0]


def test_a_value_that_equals_its_columns_name_is_a_row_and_a_repeated_header_is_named(batch):
    assert [row[0] for row in batch("firm\nAcme\nFirm\n")[1][1:]] == ["Acme", "Firm"]
    assert batch("firm,note\nA,\nFirm,Note\nB,\n")[0]["warnings"] == [
        "Taken for the header again, and left out: row 3."
    ]


def test_each_row_says_whether_it_is_verified_and_why_not(batch, model, tmp_path):
    (tmp_path / "facts.txt").write_text("Acme has 40 staff.")
    plan = TEAM | {"steps": [TEAM["steps"][0] | {"checks": {"max_words": 5}}], "settings": {"step_rounds": 1}}
    replies = {"A": "It has 40 staff.", "B": "word " * 9, "C": Fail(400), "D": "It owes $987,654."}
    model.draft = lambda body: replies[task(body).split()[1]]

    _, (header, *rows) = batch("firm,Notes\nA,\nB,\nC,\nD,\n", plan, attach=[tmp_path / "facts.txt"])

    assert header == ["firm", "Notes", "status", "result", "run", "verified", "notes (run)"]
    assert [(row[2], row[-2]) for row in rows] == [("done", "yes"), ("done", "no"), ("failed", "no"), ("done", "yes")]
    assert rows[0][-1] == ""
    assert all(why in row[-1] for row, why in zip(rows[1:], ["has 9 words", "scripted fault", "$987,654"], strict=True))


def test_a_rows_latest_correction_is_in_the_table_and_leads_back_to_the_batch(
    either_database, batch, studio, actions, model
):
    report, _ = batch("firm\nAcme\nBolt\n")
    first = report["rows"][0]["run"]

    def row():
        return actions.batches.results(report["id"]).rows[0]

    edited = actions.steering.edit_output(first, "a", "Corrected.")
    assert (row().result, "is not finished" in row().notes) == ("Assess Acme in Oslo.", True)
    studio.resume(edited)
    assert (row().result, row().run, row().notes) == ("Corrected.", edited, "")
    model.draft = "Revised."
    actions.headless.wait(revised := actions.steering.revise_result(edited, "Shorter."))
    others = [
        actions.library.duplicate_run(first),
        studio.run(from_run=revised, parameters={"firm": "Cole"})["id"],
        actions.comparisons.start_baseline(revised),
    ]
    actions.headless.wait(others[-1])

    assert (row().run, b"Revised." in actions.batches.table(report["id"], ".csv")) == (revised, True)
    batches = [actions.batches.of_run(actions.runs.find(run)) for run in (first, revised, *others)]
    assert [one and one.id for one in batches] == [report["id"], report["id"], None, None, None]
