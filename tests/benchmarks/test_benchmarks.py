"""The benchmarks at a tiny size, so that they do not rot. Nothing here depends on how long anything takes."""

import json
import subprocess
import sys
from pathlib import Path

from support.contracts import asked_for

ROOT = Path(__file__).resolve().parents[2]


def rows_of(*command):
    done = subprocess.run([sys.executable, "-m", *command], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    rows = [line.strip("| ").split(" | ") for line in done.stdout.splitlines() if line.startswith("|")]
    return {name: cells for name, *cells in rows}


def test_the_speed_benchmark_counts_this_engines_calls():
    rows = rows_of("benchmarks.speed", "--alone", "--tiny")
    assert rows["calls after editing C"] == ["4", "4", "yes"]
    assert rows["calls for a four-step task at `standard`, drafting included"] == ["12", "12", "yes"]


def test_the_items_benchmark_makes_one_call_for_each_item_and_row():
    rows = rows_of("benchmarks.items", "--alone", "--tiny")
    assert "CPU per row in a batch of 6, over that in one of 3" in rows


def test_the_soak_kills_and_spoils_and_finds_no_violation():
    rows = rows_of("benchmarks.soak", "--kills", "6", "--runs", "2")
    assert not rows["faulty replies"][0].startswith("0 ")
    assert (rows["kills"], rows["violations after kills"], rows["violations after faults"]) == (["6"], ["0"], ["0"])


def test_every_step_finishes_under_each_rate_limit():
    rows = rows_of("benchmarks.rate_limits", "--tiny")
    assert [cells[0] for name, cells in rows.items() if "steps" in name] == ["8 of 8"] * 2 + ["20 of 20"]


def test_the_room_on_disk_grows_in_step_with_the_tool_turns():
    assert float(rows_of("benchmarks.growth", "--tiny")["room on disk for 30 tool turns, over 3"][0]) < 20


def test_two_workers_lose_no_run(postgres):
    assert rows_of("benchmarks.workers", "--tiny")["runs lost"] == ["0 of 4"]


def test_the_agreements_are_scored_by_value_whatever_the_case_and_commas(model, endpoint, tmp_path):
    (tmp_path / "a.txt").write_text("Acme, Inc. and Birch agree, under the laws of Ohio.")
    label = {
        "file": "a.txt",
        "effective_date": [],
        "jurisdiction": ["Ohio"],
        "party": ["ACME Inc.", "Birch"],
        "term": [],
    }
    (tmp_path / "labels.jsonl").write_text(json.dumps(label))
    values = {"effective_date": None, "jurisdiction": "Ohio", "party": ["Acme, Inc."], "term": "3 years"}
    quoted = {name: {"quote": "3 years" if name == "term" else "Acme", "value": one} for name, one in values.items()}
    model.fields = lambda body: quoted if "properties" in asked_for(body)["term"] else values

    rows = rows_of("benchmarks.agreements", str(tmp_path))

    assert rows["table"][:7] == ["66.7", "none", "100.0", "66.7", "0.0", "1 of 2", "0 of 2"]
    assert rows["one plain call"][:7] == ["66.7", "none", "100.0", "66.7", "0.0", "0 of 2", "0 of 2"]
    assert "under the laws of Ohio" in json.dumps(endpoint.requests[-1]), "the plain call is given the document"


def test_every_target_for_calls_and_tokens_is_met():
    rows = rows_of("benchmarks.tokens")
    assert len(rows) == 15
    assert [name for name, cells in rows.items() if cells[-1] == "**no**"] == []


def test_the_public_sets_score_each_method_by_its_own_answer(model, endpoint, tmp_path):
    (tmp_path / "dabench").mkdir()
    (tmp_path / "dabench" / "t.csv").write_text("x\n1\n4\n")
    rows = {
        "ifeval.jsonl": {
            "key": 1,
            "prompt": "Greet me without commas.",
            "instruction_id_list": ["punctuation:no_comma"],
            "kwargs": [{}],
        },
        "humaneval.jsonl": {
            "task_id": "HumanEval/0",
            "entry_point": "twice",
            "prompt": 'def twice(x):\n    """Doubles it."""\n',
            "test": "def check(candidate):\n    assert candidate(3) == 6",
        },
        "dabench/questions.jsonl": dict.fromkeys(("id", "question", "constraints", "format"), "The mean.")
        | {"file_name": "t.csv", "answers": [["mean", "2.50"]]},
    }
    for name, row in rows.items():
        (tmp_path / name).write_text(json.dumps(row))
    model.draft = "@mean[2.5]\n\n```python\ndef twice(x):\n    return x * 2\n```</code>\nCalling tools:"
    model.single = "Well, @mean[3]\n\n```python\ndef twice(x):\n    return x + 2\n```"

    options = "--alone", "--home", str(tmp_path / "kept"), "--set", "effort=quick"
    scores = rows_of("benchmarks.public_sets", str(tmp_path), *options)

    assert [
        (scores[f"{name}, single call"][0], scores[f"{name}, team"][0]) for name in ("ifeval", "humaneval", "dabench")
    ] == [("0 of 1", "1 of 1")] * 3
