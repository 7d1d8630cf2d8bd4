"""The manual's examples run, and what it names exists."""

import inspect
import json
import re
import shlex
from pathlib import Path

import pytest
from typer.main import get_command

import autoagents_studio
from autoagents_studio import Studio
from autoagents_studio.cli.commands import app
from autoagents_studio.core.access import Access
from autoagents_studio.core.design.files import team_file
from autoagents_studio.core.evals.datasets.public_data import TRIVIA
from autoagents_studio.core.tools.mcp.mcp_config import parse_servers, show_servers
from support.command import autoagents
from support.hidden_rule import CASES, RULE, TEAM, follow_hidden_rule
from support.teams import team

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def text(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", text(page), re.S)


def test_the_command_lines_examples_run(endpoint, tmp_path):
    (script,) = blocks("docs/command-line.md", "sh")
    outputs = [autoagents(*shlex.split(line)[1:], cwd=tmp_path).stdout for line in script.splitlines()]
    assert (tmp_path / "note" / "result.md").read_text().startswith("Output for")
    assert outputs[-1].count(" done ") == 2


def test_the_python_example_prints_a_result(endpoint, capsys):
    exec(*blocks("docs/python.md", "python"), {})
    assert capsys.readouterr().out.startswith("Output for 'Write it.'")


def test_the_walk_through_of_scripting_redoes_only_the_last_step(endpoint, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in "".join(blocks("docs/scripting.md", "sh")).splitlines():
        autoagents(*shlex.split(line)[1:], cwd=tmp_path)
    exec(*blocks("docs/scripting.md", "python"), {})
    assert (tmp_path / "note" / "result.md").exists()
    assert capsys.readouterr().out == "['text']\n"


def test_the_evaluation_examples_run(actions, store, endpoint, tmp_path):
    # Data that is in the home folder already is not downloaded again.
    (data := store.home / "data").mkdir()
    (data / TRIVIA["5"][0].name).write_text(
        json.dumps({"topic": "Tea", "questions": ["Where?"], "answers": [["Assam"]]})
    )
    (tmp_path / "cases.csv").write_text(*blocks("docs/evaluation.md", "csv"))
    (tmp_path / "shorter.yaml").write_text(json.dumps(team({"a": ""})))
    actions.library.save_team(team_file.from_dict(team({"a": "", "b": "a"})), "Support desk")
    for line in "".join(blocks("docs/evaluation.md", "sh")).splitlines():
        latest = next((job.id for job in actions.evaluations.listed()[0]), "")
        autoagents(*shlex.split(line.replace("EVAL_ID", latest), comments=True)[1:], cwd=tmp_path)
    assert [job.status for job in actions.evaluations.listed()[0]] == ["done"] * 4
    assert len((tmp_path / "rows.csv").read_text().splitlines()) == 1 + 2 * 3


def test_the_improvement_example_writes_the_better_team(model, endpoint, tmp_path):
    follow_hidden_rule(model)
    (tmp_path / "team.yaml").write_text(json.dumps(TEAM))
    (tmp_path / "cases.csv").write_text(CASES)
    for line in blocks("docs/improving.md", "sh")[0].splitlines():
        autoagents(*shlex.split(line)[1:], cwd=tmp_path)
    assert RULE in (tmp_path / "better.yaml").read_text()


def test_the_mcp_examples_are_read_and_their_secrets_kept_apart():
    (theirs, secrets), ((ours,), _) = (parse_servers(block, {}) for block in blocks("docs/mcp.md", "json"))
    assert ([server.name for server in theirs], sorted(secrets.values())) == (["notes", "wiki"], ["…"])
    assert "<secret mcp/notes/env/NOTES_TOKEN>" in show_servers(theirs)
    assert "Bearer ${WIKI_TOKEN}" in show_servers(theirs)
    assert ours.args[0] in get_command(app).commands


def test_the_deployment_example_sets_up_sign_in(monkeypatch):
    (example,) = blocks("docs/deployment.md", "ini")
    for line in example.splitlines():
        monkeypatch.setenv(*line.split("=", 1))
    access = Access.checked()
    assert access.visitor({"email": "admin@example.org"}).is_admin
    assert [access.admits(email) for email in ("guest@example.net", "other@example.net")] == [True, False]


def test_the_python_page_gives_the_public_names_and_arguments():
    page = text("docs/python.md")
    assert [name for name in autoagents_studio.__all__ if f"`{name}`" not in page] == []
    documented = dict(re.findall(r"^\| `(\w+)\((.*?)\)`", page, re.M))
    methods = {name: one.__doc__ or "" for name, one in vars(Studio).items() if not name.startswith("_")}
    assert {*documented, "close"} == {name for name, about in methods.items() if not about.startswith("Not public")}
    for name, arguments in documented.items():
        assert re.findall(r"\w+", arguments) == list(inspect.signature(getattr(Studio, name)).parameters)[1:]


def test_every_command_option_and_field_of_the_report_is_in_the_manual(studio):
    def words(command):
        yield from (option for parameter in command.params for option in parameter.opts if option.startswith("--"))
        for name, inner in getattr(command, "commands", {}).items():
            yield name
            yield from words(inner)

    code = " ".join(re.findall(r"```.*?```|`[^`]+`", "".join(map(text, PAGES)), re.S))
    assert [word for word in words(get_command(app)) if not re.search(rf"[` ]{word}(?![\w-])", code)] == []
    report = studio.run(team=team({"a": ""}))
    fields = [*report, *report["usage"], *report["steps"][0]]
    assert [field for field in fields if f"`{field}`" not in text("docs/command-line.md")] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_paths_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            assert anchor in [
                re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
                for title in re.findall("^#+ (.*)", text(target), re.M)
            ]
    paths = re.findall(r"`((?:core|cli|docs|ui|pages|examples|prompts|tests|benchmarks|\.ci)/[\w/.]*)`", text(page))
    assert [path for path in paths if not (ROOT / path).exists()] == []
