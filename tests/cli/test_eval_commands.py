import csv
import json
import subprocess
import threading
from collections import Counter

import pytest

from support.app import COMMAND
from support.endpoint import Say
from support.model import mark, prompt
from support.teams import until


def command(*arguments):
    return subprocess.run([*COMMAND, "eval", *map(str, arguments)], capture_output=True, text=True, check=False)


def test_a_capped_evaluation_is_shown_and_resumed(endpoint, model, trivia, tmp_path):
    model.single = "Story: alpha1 alpha2 beta2"
    chosen = ["--method", "STANDARD", "--method", "Spp_Profile", "--start", 1, "--limit", 2, "--set", "parallel=1"]
    paused = command("trivia", "--data", trivia, *chosen, "--max-calls", 3, "--json")
    report = json.loads(paused.stdout)
    assert paused.returncode == 3
    assert [(one["name"], one["n"], one["score"]) for one in report["methods"]] == [
        ("standard", 1, 50),
        ("spp-profile", 1, 50),
    ]
    done = command("resume", report["id"], "--max-calls", 4, "--csv", tmp_path / "rows.csv")
    assert done.returncode == 0
    assert done.stdout.splitlines()[3].split()[:4] == ["Single", "call", "2", "75.0"]
    rows = list(csv.DictReader((tmp_path / "rows.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["task"], row["score"]) for row in rows] == [("1", "50"), ("1", "50"), ("2", "100"), ("2", "100")]


def test_after_a_kill_no_saved_call_is_repeated(actions, endpoint, model, trivia):
    never = threading.Event()
    model.draft = lambda body: Say("x", hold=never) if "Write it." in prompt(body) else None
    arguments = ["trivia", "--data", trivia, "--method", "autoagents", "--limit", "2", "--effort", "quick"]
    with subprocess.Popen([*COMMAND, "eval", *arguments, "--max-tokens", "30000"]) as process:
        try:
            until(lambda: len(endpoint.requests) == 10)
        finally:
            process.kill()
    (job,), _ = actions.evaluations.listed()
    assert job.status == "paused"
    model.draft = None
    actions.evaluations.resume(job.id)
    actions.headless.wait(job.id)
    assert actions.evaluations.find(job.id).status == "done"
    times = Counter(map(mark, endpoint.requests))
    assert [times[mark(body)] for body in endpoint.requests[10:]] == [2, 2]
    assert len(times) == 10


@pytest.mark.parametrize(
    ("arguments", "message"), [([], "add --download"), (["--data", "absent.jsonl"], "absent.jsonl cannot be read")]
)
def test_without_data_nothing_starts(endpoint, arguments, message):
    refused = command("trivia", *arguments, "--json")
    assert (refused.returncode, refused.stdout, endpoint.requests) == (2, "", [])
    assert message in refused.stderr
