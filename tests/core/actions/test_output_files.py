"""No command destroys a file that it did not write."""

import json
import os
from pathlib import Path

import pytest

from autoagents_studio import BadInput
from support.command import autoagents
from support.endpoint import Fail, Say, in_turn
from support.teams import team

ROWS = team({"a": ""}) | {"task": "Assess {{firm}}.", "parameters": [{"name": "firm"}]}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.fixture
def run_writing(studio, model, folder):
    def run(result="Done.", **files):
        calls = [("write_file", {"path": name.replace("_", "."), "content": text}) for name, text in files.items()]
        model.draft = in_turn(Say(tool_calls=calls), result) if files else result
        return studio.run(team=team({"a": ""}, tools=["write_file"]), out=folder)["id"]

    return run


def contents(folder):
    return {file.name: file.read_text("utf-8-sig") for file in folder.iterdir()}


def test_the_persons_files_are_kept_and_the_command_says_so(model, endpoint, folder):
    plan = json.dumps(team({"a": ""}, tools=["write_file"]))
    mine = {"README.md": "Mine.", "result.md": "My result.", "team.json": plan}
    for name, text in mine.items():
        (folder / name).write_text(text)
    calls = [("write_file", {"path": name, "content": "{}"}) for name in ("README.md", "team.json")]
    model.draft = in_turn(Say(tool_calls=calls), "Done.")

    said = autoagents("run", "--team", "team.json", "--out", ".", cwd=folder).stderr

    kept = {f"{name}.orig": text for name, text in mine.items()}
    assert contents(folder) == kept | {"README.md": "{}", "team.json": "{}", "result.md": "Done.\n"}
    assert all(f"kept as {name}" in said for name in kept)


def test_an_earlier_output_is_replaced_unless_it_was_changed(either_database, run_writing, folder):
    run_writing("First.")
    run_writing("Second.")
    assert contents(folder) == {"result.md": "Second.\n"}
    for edit in ("Edited.", "Edited again."):
        (folder / "result.md").write_text(edit)
        run_writing("Third.")
    assert contents(folder) == {
        "result.md": "Third.\n",
        "result.md.orig": "Edited.",
        "result.md.orig2": "Edited again.",
    }


def test_a_file_of_the_persons_stays_theirs_when_an_output_equals_it(run_writing, folder):
    (folder / "a.md").write_text("Mine.")
    run_writing(a_md="Mine.")
    run_writing(a_md="Changed.")
    assert contents(folder)["a.md.orig"] == "Mine."


def test_the_output_of_a_deleted_run_is_the_only_copy_and_is_kept(run_writing, actions, folder):
    actions.library.delete_run(run_writing("First."))
    run_writing("Second.")
    assert contents(folder)["result.md.orig"] == "First.\n"


def test_a_kept_file_takes_no_name_that_the_output_needs(run_writing, folder):
    (folder / "a.md").write_text("Mine.")
    run_writing(a_md="One.", a_md_orig="Two.")
    assert contents(folder) == {"a.md": "One.", "a.md.orig": "Two.", "a.md.orig2": "Mine.", "result.md": "Done.\n"}


def test_an_export_keeps_the_file_in_its_way_and_that_files_rights(studio, run_writing, tmp_path):
    (thesis := tmp_path / "thesis.html").write_text("Four years.")
    thesis.chmod(0o600)
    studio.export(run_writing(), thesis)
    assert ((tmp_path / "thesis.html.orig").read_text(), thesis.stat().st_mode & 0o777) == ("Four years.", 0o600)


def test_a_drafted_team_and_an_evaluations_rows_keep_the_file_in_their_way(endpoint, folder, tmp_path):
    (tmp_path / "cases.csv").write_text("task,words\nName a colour.,red\n")
    for name in ("team.yaml", "rows.csv"):
        (folder / name).write_text("Mine.")
    autoagents("draft", "Write a note.", "--effort", "quick", "--out", folder / "team.yaml")
    autoagents("eval", "cases", "--data", tmp_path / "cases.csv", "--csv", folder / "rows.csv")
    assert [contents(folder)[name] for name in ("team.yaml.orig", "rows.csv.orig")] == ["Mine.", "Mine."]


def test_a_table_with_finished_rows_is_kept_when_the_new_one_lacks_them(studio, model, folder, tmp_path):
    (table := tmp_path / "firms.csv").write_text("firm\nAcme\nBolt\n")
    paused = studio.batch(ROWS, table, out=folder / "out.csv", max_calls=1, settings={"parallel": 1})
    studio.resume(paused["id"], max_calls=9, out=folder / "out.csv")
    studio.batch(ROWS, table, out=folder / "out.csv")
    ((name, good),) = contents(folder).items()

    model.draft = Fail(401)
    for _ in range(2):
        studio.batch(ROWS, table, out=folder / name)

    assert (sorted(contents(folder)), contents(folder)["out.csv.orig"]) == (["out.csv", "out.csv.orig"], good)


def test_a_full_disk_leaves_the_old_file_whole_and_nothing_else(run_writing, folder, monkeypatch):
    def write_half(file, data):
        file.write_text("Ha")
        raise OSError(28, os.strerror(28))

    run_writing("First.")
    monkeypatch.setattr(Path, "write_bytes", write_half)
    with pytest.raises(BadInput, match="No space left"):
        run_writing("Second.")
    assert contents(folder) == {"result.md": "First.\n"}


def test_a_file_in_the_way_of_a_folder_is_kept(run_writing, folder):
    (folder / "notes").write_text("Mine.")
    run_writing(**{"notes/a_md": "New."})
    assert [(folder / name).read_text() for name in ("notes.orig", "notes/a.md")] == ["Mine.", "New."]


def test_a_run_keeps_a_team_file_that_was_drafted_here(run_writing, folder):
    autoagents("draft", "Write a note.", "--effort", "quick", "--out", folder / "team.yaml")
    drafted = contents(folder)["team.yaml"]
    run_writing(team_yaml="Other.")
    assert contents(folder)["team.yaml.orig"] == drafted
