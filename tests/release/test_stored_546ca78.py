"""What release 546ca78 could store and the one before it could not: items, batches, revisions, tokens and keys."""

import csv
import json
from pathlib import Path

import pytest

from support.model import kind, prompt
from support.releases import install_stored
from support.teams import asked, statuses

STORED = Path(__file__).parent / "stored" / "546ca78"
EXPECTED = json.loads((STORED / "expected.json").read_bytes())
IDS = EXPECTED["ids"]


@pytest.fixture(autouse=True)
def stored(either_database, home):
    install_stored(STORED, home).engine.dispose()


def test_a_paused_for_each_goes_on_from_its_next_call(studio, endpoint):
    report = studio.resume(IDS["paused for-each"], max_calls=99)

    assert [item["status"] for item in report["steps"][0]["items"]] == ["done"] * 3
    assert report["verified"]
    assert [kind(body) for body in endpoint.requests] == ["verdict", *["draft", "verdict"] * 2]


def test_a_paused_batch_repeats_no_finished_row(studio, endpoint, tmp_path):
    assert [row["status"] for row in studio.show(IDS["paused batch"])["rows"]] == ["done", "paused", "pending"]

    report = studio.resume(IDS["paused batch"], max_calls=99, out=tmp_path / "out.csv")

    assert report["rows"][0]["run"] == EXPECTED["batch"]["rows"][0]["run"]
    assert not any("Acme" in prompt(body) for body in endpoint.requests)
    rows = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert [(row["firm"], row["staff"], row["status"], row["risk"]) for row in rows] == [
        ("Acme", "12", "done", "1"),
        ("Müller", "7", "done", "1"),
        ("Zenith", "30", "done", "1"),
    ]


def test_a_paused_revision_goes_on_with_its_request(studio, endpoint):
    report = studio.resume(IDS["paused revision"], max_calls=99)

    assert (statuses(report), asked(endpoint, step="a")) == (dict.fromkeys("abc", "done"), [])
    assert "Add the price." in prompt(asked(endpoint, "draft", "c")[0])


def test_a_finished_revision_can_be_revised_again(actions, endpoint):
    actions.headless.wait(actions.steering.revise_result(IDS["revision"], "Add a title."))

    (revising,) = map(prompt, asked(endpoint, "draft"))
    assert ("Make it shorter." in revising, "Add a title." in revising) == (True, True)


def test_a_file_that_changed_after_its_check_leaves_the_run_unverified(studio):
    report = studio.show(IDS["rewritten after its check"])

    assert (report["status"], report["verified"]) == ("done", False)
    assert [check["passed"] for check in report["steps"][0]["checks"]] == [False, False]


def test_the_token_the_saved_case_and_the_answer_are_kept(actions):
    assert actions.api_tokens.owner_of(EXPECTED["token"]) == ""
    assert actions.saved_cases.collections() == {"Notes": 1}
    assert [one.question for one in actions.questions.about(IDS["done"])] == ["When is it open?"]


def test_each_connection_has_the_key_that_it_had(store):
    assert {one.name: one.key for one in store.preferences.connections().all()} == {
        "Main": "stored-key-of-main",
        "Twin": "stored-key-of-main",
        "Other": "stored-key-of-other",
    }
