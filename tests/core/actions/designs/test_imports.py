import pytest

from autoagents_studio.core.design import edits
from autoagents_studio.core.design.files import team_file, team_tables
from autoagents_studio.core.documents.attachments import Upload
from autoagents_studio.core.errors import BadInput
from autoagents_studio.core.tables.writing import write_xlsx
from support.teams import team

DESIGN = edits.change(team_file.from_dict(team({"a": "", "b": "a"})), "b", {"title": "End", "inputs": "The facts."})
TASK = [["field", "value"], ["task", "Write."]]
BOOK = write_xlsx(
    {
        "Task": TASK,
        "Team": [["name"], ["Writer"]],
        "Plan": [["id", "instruction", "agents"], ["a", "Do a.", "Writer"], ["", "", ""], ["b", "Do b.", "Writter"]],
    }
)


def read(actions, text, base=DESIGN):
    return actions.imports.read([Upload("t.csv", text.encode())], base)


@pytest.mark.parametrize(
    ("target", "fields"),
    [
        ("a", {"instruction": ""}),
        ("a", {"agents": []}),
        ("a", {"needs": ["b"]}),
        ("@writer", {"name": ""}),
        ("@writer", {"tools": ["gone__tool"]}),
    ],
    ids=["no instruction", "no agent", "a cycle", "no name", "a tool that was removed"],
)
def test_a_half_finished_design_comes_back_from_every_export(actions, target, fields):
    design = edits.change(DESIGN, target, fields)
    files = [
        Upload(ending, data.encode() if isinstance(data := content(), str) else data)
        for ending, content in actions.exports.team_formats(design).values()
    ]
    for uploads in (files[:1], files[1:2], files[2:3], files[3:]):
        imported = actions.imports.read(uploads, design.but(agents=[], steps=[]))
        assert team_file.to_dict(imported.design) == team_file.to_dict(design)
        assert imported.errors


def test_an_error_is_named_by_its_sheet_and_row(actions):
    (error,) = actions.imports.read([Upload("book.xlsx", BOOK)]).errors
    assert str(error).startswith("book.xlsx, sheet 'Plan', row 4 (b): the team has no agent 'Writter'")
    (error,) = read(actions, 'name,goal\nWriter,"two\nlines"\n\n,b').errors
    assert str(error).startswith("t.csv, row 4 (Unnamed agent): its name is empty")


@pytest.mark.parametrize("id_", ["A", "", "@b"])
def test_an_id_that_no_edit_could_put_right_is_refused(actions, id_):
    with pytest.raises(BadInput, match=r"t\.csv, row 3"):
        read(actions, f"id,instruction,agents\na,Do it.,Writer\n{id_},Do more.,Writer\n")


def test_a_field_without_a_column_is_kept_and_an_empty_cell_empties_it(actions):
    step = read(actions, "id,instruction,agents,title\nb,Do it anew.,Writer,\n").design.steps[0]
    assert (step.instruction, step.inputs, step.title) == ("Do it anew.", "The facts.", "")


SHOWN = """number,title,agents,needs,instruction,notes,expected_output
1,a,Writer,,Do a anew.,A warning.,
3,Check,Writer,#1,Check it.,,
2,The end,Writer,"#1,#3",Do b.,,
"""


def test_steps_from_the_toolbar_keep_their_ids_through_edits_and_a_new_row(actions):
    steps = read(actions, SHOWN).design.steps
    assert [(step.id, step.title, step.needs, step.inputs) for step in steps] == [
        ("a", "", (), ""),
        ("check", "Check", ("a",), ""),
        ("b", "The end", ("a", "check"), "The facts."),
    ]


def test_the_toolbars_files_make_a_new_design(actions):
    uploads = [Upload("1.csv", SHOWN.encode()), Upload("2.csv", b"number,name,goal,tools,notes\n1,Writer,Write.,,\n")]
    imported = actions.imports.read(uploads)
    assert ([step.needs for step in imported.design.steps], imported.errors) == ([(), ("a",), ("a", "check")], [])


def test_a_persons_own_notes_are_not_dropped_in_silence(actions):
    with pytest.raises(BadInput, match="no field 'notes'"):
        read(actions, "name,notes\nWriter,Ask Jo.")


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("plan.csv", team_tables.to_csv(DESIGN, "plan"), "plan.csv holds only the plan table"),
        ("team.txt", team_tables.to_csv(DESIGN, "team"), "team.txt holds only the team table"),
        ("plan.csv", b"id,instruction,agent\na,Go,Writer", "plan.csv, row 1: .* Did you mean 'agents'"),
        ("book.xlsx", BOOK, "book.xlsx, sheet 'Plan', row 4"),
        ("old.xls", b"\xd0\xcf\x11\xe0rest", "old format"),
    ],
    ids=["plan", "team", "misspelt", "workbook", "xls"],
)
def test_a_table_that_is_checked_or_run_is_answered_as_a_table(studio, tmp_path, name, data, message):
    (file := tmp_path / name).write_bytes(data)
    for use in (studio.check, lambda team: studio.run(team=team)):
        with pytest.raises(BadInput, match=message):
            use(file)


def test_the_same_team_is_saved_once_under_one_name(actions):
    saves = [(DESIGN, "Writers"), (DESIGN, " Writers"), (DESIGN, "Writers 2"), (DESIGN.but(task="Sing."), "Writers")]
    ids = [actions.library.save_team(*save) for save in saves]
    assert (ids[0] == ids[1], actions.library.designs("team")[1]) == (True, 3)
    assert actions.library.listed(ids[3]).title == "Writers (2)"


def test_a_team_replaces_its_namesake_only_when_asked_to(actions):
    library, other = actions.library, DESIGN.but(task="Sing.")
    id_ = library.save_team(DESIGN, "Writers")
    assert (library.is_name_taken(DESIGN, "writers"), library.is_name_taken(other, "writers")) == (False, True)
    assert library.save_team(other, "writers", replace=True) == id_
    assert [actions.designs.version(id_, number).task for number in (1, 2)] == [DESIGN.task, "Sing."]


@pytest.mark.parametrize(
    ("column", "cell", "said"),
    [
        ("checks", "{max_words: many}", "field 'checks.max_words': it should be a whole number, not 'many'."),
        ("checks", "{max_words: -1}", "field 'checks.max_words': it should be at least 0, not '-1'."),
        ("no_attachments", "perhaps", "field 'no_attachments': it should be true or false, not 'perhaps'."),
    ],
)
def test_a_wrong_cell_is_named_by_its_row_in_the_sheet(actions, column, cell, said):
    table = f"Our plan\n\nid,instruction,agents,{column}\na,Do.,Writer,\n\nb,Do.,Writer,{cell}\n"
    with pytest.raises(BadInput) as refused:
        actions.imports.read([Upload("plan.csv", table.encode())], DESIGN)
    assert str(refused.value) == f"plan.csv, row 6, {said}"
