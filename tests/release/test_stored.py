"""What each release stored opens whole. `expected.json` is what that release itself read from it."""

import json
from pathlib import Path

import pytest

from autoagents_studio.core.design.files import team_file
from support.releases import install_stored
from support.teams import asked, outputs, statuses

RELEASES = sorted((Path(__file__).parent / "stored").iterdir())


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request, either_database, home):
    install_stored(request.param, home).engine.dispose()
    return request.param


@pytest.fixture
def expected(release):
    return json.loads((release / "expected.json").read_bytes())


def cut_to(old, new):
    """`new` without the fields that were added since `old`."""
    if isinstance(old, dict):
        return {name: cut_to(value, new[name]) for name, value in old.items()}
    if isinstance(old, list):
        return [cut_to(*pair) for pair in zip(old, new, strict=True)]
    return new


def test_runs_and_evaluations_read_as_they_did(expected, studio, actions):
    ids, runs = expected["ids"], expected["runs"]
    assert cut_to(runs, {run["id"]: studio.show(run["id"]) for run in studio.runs()}) == runs
    assert cut_to(expected["evaluation"], actions.evaluations.report(ids["evaluation"])) == expected["evaluation"]
    assert actions.exports.files(ids["done"])["plan.md"] == b"The plan."
    assert "Do b." in actions.exports.html(ids["done"])
    assert actions.comparisons.voted(ids["single"], ids["done"]) == ids["done"]


def test_designs_the_library_and_the_settings_are_kept(expected, actions):
    id_ = expected["ids"]["design"]
    assert cut_to(expected["team"], team_file.to_dict(actions.designs.view(id_).design)) == expected["team"]
    assert len(actions.designs.history(id_)) == 3
    assert actions.designs.attachment_text(id_, "hours.txt") == "Open on Saturdays."
    assert [(f.state, f.reason) for f in actions.reviews.findings(id_)] == [("overridden", "Any number will do.")]
    assert [row.title for row in actions.library.designs("team")[0]] == ["Launch team"]
    assert [agent.name for agent in actions.library.saved_agents()] == ["Writer"]
    assert actions.configuration.connection().model == "llama3"
    assert actions.configuration.calls_at_once() == 3


def test_paused_runs_go_on_and_keep_their_finished_steps(expected, studio, endpoint):
    assert statuses(studio.resume(expected["ids"]["paused"], max_calls=99)) == dict.fromkeys("abc", "done")
    assert asked(endpoint, step="a") == []
    assert outputs(studio.resume(expected["ids"]["edited"]))["a"] == "My own words."


@pytest.mark.parametrize("name", ["team.yaml", "team.json", "team.xlsx"])
def test_team_files_open(release, expected, actions, name):
    assert cut_to(expected["team"], team_file.to_dict(actions.headless.checked(release / name))) == expected["team"]
