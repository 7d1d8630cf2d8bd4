"""Parameters, batches, questions, documents and tokens, through the real command."""

import csv
import json

import docx

from support.command import autoagents, reported, team_file
from support.endpoint import Fail, Say, in_turn
from support.model import prompt
from support.teams import team

ASSESSOR = team({"a": ""}) | {"task": "Assess {{company}}.", "parameters": [{"name": "company"}]}


def test_a_run_takes_a_parameter_and_is_asked_about_and_exported(endpoint, model, tmp_path):
    file, model.draft = team_file(tmp_path, ASSESSOR), "It is sound."
    assert "'company'" in autoagents("run", "--team", file, status=2).stderr
    run_id = reported("run", "--team", file, "--param", "Company=A=B Ltd")["id"]
    assert "Assess A=B Ltd." in prompt(endpoint.requests[0])

    assert autoagents("ask", run_id, "Is it sound?").stdout.strip() == "It is sound."
    autoagents("export", run_id, tmp_path / "result.docx")
    assert "It is sound." in [paragraph.text for paragraph in docx.Document(tmp_path / "result.docx").paragraphs]


def test_a_batch_with_a_failed_row_exits_with_1_and_resume_does_that_row_alone(endpoint, model, tmp_path):
    (table := tmp_path / "firms.csv").write_text("COMPANY\nAcme\nBirch\nCedar\n")
    model.draft, out = lambda body: Fail(400) if "Birch" in prompt(body) else "Sound.", tmp_path / "out.csv"
    batch = reported("batch", team_file(tmp_path, ASSESSOR), table, "--out", out, status=1)
    assert [row["status"] for row in batch["rows"]] == ["done", "failed", "done"]
    model.draft = "Sound too."
    endpoint.requests.clear()

    autoagents("resume", batch["id"], "--out", out)

    rows = list(csv.DictReader(out.read_text("utf-8-sig").splitlines()))
    assert ([row["result"] for row in rows], len(endpoint.requests)) == (["Sound.", "Sound too.", "Sound."], 1)


def test_a_token_is_printed_once_and_withdrawn_by_its_name():
    assert autoagents("token", "script").stdout.startswith("aas_")
    assert autoagents("token", "script", status=2).stdout == ""
    autoagents("token", "script", "--revoke")
    assert "script" in autoagents("token", "script", "--revoke", status=2).stderr


def test_an_evaluation_overwrites_no_input_and_its_id_leads_to_its_own_commands(endpoint, tmp_path):
    (cases := tmp_path / "cases.csv").write_text(text := "task,words\nGreet me.,hello\n")
    command = ("eval", "cases", "--data", cases, "--method", "single-call")
    assert "would overwrite cases.csv" in autoagents(*command, "--csv", cases, status=2).stderr
    eval_id = reported(*command)["id"]
    assert "would overwrite cases.csv" in autoagents("eval", "show", eval_id, "--csv", cases, status=2).stderr
    assert ("autoagents eval show" in autoagents("show", eval_id, status=2).stderr, cases.read_text()) == (True, text)


def test_a_draft_overwrites_no_attachment_and_is_a_workbook_if_its_name_says_so(endpoint, tmp_path):
    (notes := tmp_path / "notes.json").write_text("{}")
    assert "would overwrite" in autoagents("draft", "Greet.", "--attach", notes, "--out", notes, status=2).stderr
    autoagents("draft", "Greet.", "--out", book := tmp_path / "team.xlsx")
    assert (book.read_bytes()[:2], json.loads(autoagents("check", book).stdout)["task"]) == (b"PK", "Greet.")


def test_an_attachment_that_the_output_replaces_is_kept_beside_it(endpoint, model, tmp_path):
    (folder := tmp_path / "work").mkdir()
    for name, text in {"notes.md": "Mine.", "notes.md.orig": "Older.", "brief.md": "Brief."}.items():
        (folder / name).write_text(text)
    model.draft = in_turn(Say(tool_calls=[("write_file", {"path": "notes.md", "content": "Changed."})]), "Done.")
    attached = ["--attach", folder / "notes.md", "--attach", folder / "brief.md"]
    file = team_file(tmp_path, team({"a": ""}, tools=["write_file"]))
    done = autoagents("run", "--team", file, *attached, "--out", folder, "--json")
    run_id = json.loads(done.stdout)["id"]
    assert "kept as notes.md.orig2" in done.stderr
    assert "kept as" not in autoagents("show", run_id, "--out", folder).stderr
    assert "kept as brief.md.orig" in autoagents("export", run_id, folder / "brief.md").stderr
    assert {path.name: path.read_text().split()[0] for path in folder.iterdir()} == {
        "notes.md": "Changed.",
        "notes.md.orig": "Older.",
        "notes.md.orig2": "Mine.",
        "brief.md": "Done.",
        "brief.md.orig": "Brief.",
        "result.md": "Done.",
    }
