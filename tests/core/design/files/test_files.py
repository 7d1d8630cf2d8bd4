import csv
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autoagents_studio.core.design import edits, material, rules
from autoagents_studio.core.design.files import team_file
from autoagents_studio.core.design.files.importing import load, read
from autoagents_studio.core.design.files.team_tables import to_csv, to_xlsx
from autoagents_studio.core.design.model import Attachment, Design
from autoagents_studio.core.errors import BadInput
from autoagents_studio.core.warnings import WarningCode
from support.strategies import AWKWARD, designs, edited, seeded

TEAM = "name,goal\nZoë,Écrire à l'été\nBob,Check\n"


def both_tables(design):
    return [("1.csv", to_csv(design, "plan")), ("2.csv", to_csv(design, "team"))]


def whole_files(design):
    texts = [(f"team.{syntax}", team_file.dumps(design, syntax).encode()) for syntax in ("json", "yaml")]
    return [*texts, ("team.xlsx", to_xlsx(design))]


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return "book.xlsx", file.getvalue()


@seeded
@given(designs())
def test_every_format_round_trips(design):
    for file in whole_files(design):
        assert load([file]) == design
    assert load(both_tables(design), design.but(agents=[], steps=[])) == design


@seeded
@given(designs().flatmap(edited), st.sampled_from(["team", "plan"]))
def test_importing_an_export_over_an_edited_design_changes_nothing(design, table):
    assert load([("table.csv", to_csv(design, table))], design) == design
    assert load([("team.json", team_file.dumps(design).encode())], design) == design


def test_every_awkward_text_round_trips_in_every_format(design):
    for text in AWKWARD:
        design = edits.add_step(design, {"title": text, "instruction": text, "inputs": f"{text}\n{text} "})
    assert [load([file]) for file in whole_files(design)] == [design] * 3
    assert load(both_tables(design), design) == design


def test_text_longer_than_a_cell_round_trips(design):
    long = edits.change(design.but(task="é😀\r" * 33_000), "draft", {"instruction": "=word " * 30_000})
    assert load([("team.xlsx", to_xlsx(long))]) == load(both_tables(long), long) == long


def test_an_empty_design_round_trips():
    assert [load([file]) for file in whole_files(Design())] == [Design()] * 3


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t1"])
def test_no_cell_is_a_formula(design, text):
    design = edits.change(design, "@writer", {"goal": text})
    assert list(csv.reader(io.StringIO(to_csv(design, "team").decode())))[2][2] == "'" + text
    cell = openpyxl.load_workbook(io.BytesIO(to_xlsx(design)))["Team"]["C3"]
    assert (cell.value, cell.data_type) == (text, "s")


@pytest.mark.parametrize(
    "data",
    [
        *(TEAM.replace(",", separator).encode() for separator in (";", "\t", "|", ", ")),
        *(TEAM.encode(encoding) for encoding in ("utf-8-sig", "utf-16")),
        *(TEAM.replace("\n", ending).encode() for ending in ("\r\n", "\r", "\n\n,\n", ",,\n")),
        f"sep=,\nOur team, 2026\n\n{TEAM}".encode(),
        f"```csv\n{TEAM}```\n".encode(),
        TEAM.replace("name,goal", " NAME ,Goal").encode(),
        TEAM.replace("Bob", "name,goal\nBob").encode(),
        ",goal,name\n0,Écrire à l'été,Zoë\n1,Check, Bob ".encode(),
    ],
)
def test_a_table_is_read_however_it_was_saved(data):
    agents = load([("team.txt", data)]).agents
    assert [(agent.name, agent.goal) for agent in agents] == [("Zoë", "Écrire à l'été"), ("Bob", "Check")]


def test_a_table_in_windows_encoding_is_read():
    goal = "Rédiger une synthèse détaillée des résultats de l'été, à côté des prévisions – en €."
    assert load([("team.csv", f"name;goal\r\nRédactrice;{goal}".encode("cp1252"))]).agents[0].goal == goal


def test_a_step_number_with_a_decimal_point_is_that_step():
    assert load([("plan.csv", b"id,instruction,agents,needs\n1,Go,A,\n2,End,A,1.0")]).steps[1].needs == ("1",)
    assert load([("plan.csv", b"id,instruction,agents,needs\n1.0,Go,A,\n2.0,End,A,1")]).steps[1].needs == ("1.0",)


def test_a_workbook_is_read_as_people_type_it():
    team = [["Our team"], [], [None, "Name", "Goal"], [None, "Lee, Jo", "=A1"], [None, "Bob"]]
    plan = [["ID", "Instruction", "Agents", "Needs"], [1, "Go", "lee,  jo"], [2.0, "End", ' BOB;\n"Lee, Jo"', 1]]
    design = load([workbook(Notes=[["Name", "Phone"]], People=team, Steps=plan)])
    assert design.agents[0].goal == "=A1"
    assert [(step.id, step.agents, step.needs) for step in design.steps] == [
        ("1", ("@lee, jo",), ()),
        ("2", ("@bob", "@lee, jo"), ("1",)),
    ]


def test_one_table_replaces_only_its_part_and_agents_keep_their_ids(design):
    base = edits.change(design, "@writer", {"name": "Author"})
    loaded = load([("team.csv", b"name,goal\nWriter,New\n AUTHOR ,Rewrite")], base)
    assert [(agent.id, agent.goal) for agent in loaded.agents] == [("@writer-2", "New"), ("@writer", "Rewrite")]
    assert (loaded.task, loaded.steps[1]) == (base.task, base.steps[1])
    assert "no agent 'Data Analyst'" in str(rules.errors(loaded)[0])


def test_supplied_attachments_stay(design):
    supplied = [Attachment(name=name, original="blob", text="blob") for name in ("Sales.csv", "other.md")]
    named = edits.change(
        design.but(attachments=[Attachment(name="sales.CSV")]), "facts", {"attachments": ["sales.CSV"]}
    )
    for file in whole_files(named):
        loaded = load([file], material.attach(design, [*supplied, Attachment(name="never supplied")]))
        assert (list(loaded.attachments), loaded.steps[0].attachments) == (supplied, ("Sales.csv",))


def packed(content):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", content)
    return file.getvalue()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([], "No file"),
        ([("t.csv", b"")], "t.csv holds neither a team nor a plan"),
        (
            [("t.csv", b"Title\nname,gaol\nA,b")],
            "t.csv, row 2: the team table has no field 'gaol'. Did you mean 'goal'",
        ),
        ([("t.csv", b"name,goal,Goal\nA,b,c")], "row 1: the field 'goal' has two columns"),
        ([("p.csv", b"id,agents\na,A")], "row 1: the plan table lacks the field 'instruction'"),
        ([("t.csv", b"name,goal\nA,plan,write")], "row 2: 'write' is in column 3, which has no header"),
        ([("t.csv", b'name,goal\nA,b\nB,"open\nC,d')], "row 3: a quotation mark"),
        ([("t.csv", b"name\n" + b"A\n" * 101)], "101 agents, and the limit is 100"),
        ([("t.csv", b"name\n" + b"A\n" * 10_000)], "more than 10,000 rows"),
        ([("t.csv", b"name,goal\n" + b"A," * 501)], "row 2: the limit is 500 columns"),
        ([workbook(Team=[["name"], ["A"] * 501])], "row 2: the limit is 500 columns"),
        ([("t.csv", b" " * 5_000_001)], "limit of 5 MB"),
        ([("a.csv", b"name\nA"), ("b.csv", b"name\nB")], "given twice: in a.csv, and in b.csv"),
        ([("a.csv", b"name\nA"), ("b.json", b"{}")], "b.json holds a whole design"),
        ([("old.xls", b"\xd0\xcf\x11\xe0rest")], "old format"),
        ([("cut.xlsx", workbook()[1][:-50])], "cannot be read as a workbook"),
        ([("letter.docx", packed("text"))], "cannot be read as a workbook"),
        ([("big.xlsx", packed(" " * 20_000_001))], "unpacks to more than"),
        ([workbook(Team=[["name"], ["A"]], Plan=[["what", "who"]])], "sheet 'Plan' holds neither"),
        ([workbook(Task=[["field", "value"], ["parallel", 0]])], "sheet 'Task', row 2: The setting 'parallel'"),
        ([workbook(Task=[["field", "value"], ["format", 2]])], "sheet 'Task', row 2: .* has format 2"),
    ],
)
def test_a_broken_file_is_refused_with_its_place(files, message):
    with pytest.raises(BadInput, match=message):
        load(files)


@pytest.mark.parametrize(("output_tokens", "codes"), [(4000, [WarningCode.FIXED_BUDGETS]), (4001, [])])
def test_a_file_with_the_former_default_budgets_keeps_them_and_says_so(design, output_tokens, codes):
    design = design.but(settings={"memory_tokens": 8000, "output_tokens": output_tokens})
    for file in (("team.json", team_file.dumps(design).encode()), ("team.xlsx", to_xlsx(design))):
        imported = read([file])
        assert (imported.design.settings, [one.code for one in imported.warnings]) == (design.settings, codes)


def test_a_table_in_an_uncertain_encoding_is_warned_of():
    (warning,) = read([("team.csv", "name,goal\nCrème,€3".encode("cp1252"))]).warnings
    assert (warning.code, warning.file) == (WarningCode.ENCODING_ASSUMED, "team.csv")
