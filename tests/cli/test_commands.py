"""The contract of docs/command-line.md, through the real command."""

import json
import resource
import signal
import subprocess
import sys
import threading
from importlib.resources import files

import pytest

from autoagents_studio import Studio
from support.app import free_port, served
from support.command import autoagents, reported, started, team_file
from support.endpoint import Fail, Say, in_turn
from support.teams import asked, for_step, statuses, team, until


def test_a_drafted_file_is_checked_run_listed_and_shown(endpoint, tmp_path):
    file = tmp_path / "team.yaml"
    autoagents("draft", "Write a note.", "--out", file, "--effort", "quick", "--set", "parallel=2")
    checked = json.loads(autoagents("check", file).stdout)
    assert (checked["format"], checked["settings"]["parallel"], len(endpoint.requests)) == (1, 2, 2)
    report = reported("run", "Write another.", "--team", file, "--out", tmp_path / "out")
    assert report.keys() >= {"id", "status", "result", "verified", "error", "waiting", "files", "design", "usage"}
    assert report["steps"][-1].items() >= {"id": "text", "output": report["result"], "reused": False}.items()
    assert (report["design"]["task"], report["usage"]["calls"], report["usage"]["cost"]) == ("Write another.", 3, None)
    assert (tmp_path / "out" / "result.md").read_text().strip() == report["result"]
    assert [(run["id"], run["status"]) for run in reported("runs")] == [(report["id"], "done")]
    assert reported("show", report["id"]) == report


def test_a_cap_pauses_with_status_3_and_a_cancelled_run_stays_so(endpoint, tmp_path):
    file = team_file(tmp_path, team({"a": "", "b": "", "c": "a b"}))
    run_id = reported("run", "--team", file, "--max-calls", 1, status=3)["id"]
    assert "higher --max-calls" in autoagents("resume", run_id, "--max-calls", 2, status=3).stderr
    autoagents("cancel", run_id)
    assert f"--from {run_id}" in autoagents("resume", run_id, status=2).stderr
    assert [step["reused"] for step in reported("run", "--from", run_id)["steps"]] == [True, True, False]
    assert len(endpoint.requests) == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "  "], "The task is empty"),
        (["run", "x" * 100_001], "100,000"),
        (["run", "A note.", "--set", "paralel=2"], "Did you mean 'parallel'?"),
        (["run", "A note.", "--attach", "absent.pdf"], "absent.pdf"),
        (["show", "nothing"], "There is no run 'nothing'"),
        (["serve", "--host", "0.0.0.0"], "--let-anyone-in"),
        (["worker"], "Set AUTOAGENTS_DATABASE_URL"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_gets_one_message_and_status_2_before_any_call(endpoint, arguments, message):
    done = autoagents(*arguments, status=2)
    assert message in done.stderr
    assert (done.stdout, endpoint.requests) == ("", [])


@pytest.mark.parametrize(
    ("content", "limit"),
    [
        (json.dumps(team({f"s{number}": "" for number in range(1001)})), "1,000"),
        (json.dumps(team({"a": ""}) | {"agents": [{"name": f"A{number}"} for number in range(101)]}), "100"),
        ("a: &a [x, x]\n" + "".join(f"b{n}: &b{n} [{'*a, ' * 9}]\n" for n in range(9)), "alias"),
        (None, "5 MB"),
    ],
    ids=["steps", "agents", "aliases", "size"],
)
def test_a_team_file_past_a_limit_is_refused_under_a_cap_on_memory(tmp_path, content, limit):
    with (file := tmp_path / "team.yaml").open("w") as written:
        written.write(content) if content else written.truncate(4 << 30)
    capped = lambda: resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))  # noqa: E731
    assert limit in autoagents("check", file, status=2, preexec_fn=capped).stderr


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Fail(401, {"error": {"message": "Incorrect API key provided."}}), "key"),
        (Fail(404, {"error": {"message": "The model does not exist.", "code": "model_not_found"}}), "'scripted'"),
    ],
    ids=["key", "model"],
)
def test_a_refusal_fails_the_run_with_its_cause_and_resume_goes_on(endpoint, model, tmp_path, reply, message):
    model.draft = for_step("b", in_turn(reply, "Mended."))
    report = reported("run", "--team", team_file(tmp_path, team({"a": "", "b": "", "c": "b", "d": "a c"})), status=1)
    assert message in report["error"]
    assert statuses(report) == {"a": "done", "b": "failed", "c": "blocked", "d": "blocked"}
    assert reported("resume", report["id"])["usage"]["calls"] == 5


def test_an_endpoint_that_is_down_is_named_with_the_way_on(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", url := f"http://127.0.0.1:{free_port()}/v1")
    monkeypatch.setenv("AUTOAGENTS_MODEL", "any")
    said = autoagents("run", "A note.", status=1).stderr
    assert url in said
    assert "Resume with: autoagents resume" in said


def test_ctrl_c_pauses_and_says_how_to_resume(endpoint, model, tmp_path):
    model.draft = for_step("b", in_turn(Say("Cut.", hold=threading.Event()), "Whole."))
    with started("run", "--team", team_file(tmp_path, team({"a": "", "b": "a"})), "--json") as command:
        until(lambda: asked(endpoint, step="b"))
        command.send_signal(signal.SIGINT)
        out, said = command.communicate()
    run_id = json.loads(out)["id"]
    assert (command.returncode, f"autoagents resume {run_id}" in said) == (3, True)
    assert autoagents("resume", run_id).stdout == "Whole.\n"


def test_the_app_takes_up_a_run_that_was_killed_in_drafting(endpoint, model, home):
    model.plan = in_turn(Say("{}", hold=threading.Event()), None)
    with started("run", "Write a note.", "--effort", "quick"):
        until(lambda: asked(endpoint, "plan"))
    variables = {"AUTOAGENTS_HOME": home, "OPENAI_BASE_URL": endpoint.url, "AUTOAGENTS_MODEL": "scripted"}
    with Studio() as studio:
        assert studio.runs()[0]["status"] == "paused"
        with served(variables):
            until(lambda: studio.runs()[0]["status"] == "done")
    assert (len(asked(endpoint, "team")), len(asked(endpoint, "plan"))) == (1, 2)


def test_starting_the_command_imports_no_library_that_only_some_work_needs():
    script = "import sys, autoagents_studio.cli.commands; print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    heavy = {"openai", "streamlit", "pandas", "dbos", "mcp", "alembic", "sqlalchemy.dialects.postgresql"}
    assert heavy.isdisjoint(imported)
    assert "autoagents_studio.core.studio" in imported


def test_streamlit_itself_may_not_open_the_app_to_the_network():
    options = ["--server.address", "0.0.0.0", "--server.port", str(free_port()), "--server.headless", "true"]
    command = [sys.executable, "-m", "streamlit", "run", str(files("autoagents_studio") / "app.py"), *options]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, "--let-anyone-in" in done.stderr, "Traceback" in done.stderr) == (1, True, False)
