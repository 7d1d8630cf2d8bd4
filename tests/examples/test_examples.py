from pathlib import Path

import pytest

from autoagents_studio import examples
from autoagents_studio.core.design import rules
from autoagents_studio.core.execution.scheduling.build import Redo, RedoCause
from autoagents_studio.examples import EXAMPLES
from support.teams import team

FOLDER = Path(examples.__file__).parent


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.key)
def test_an_example_has_no_warning_and_brings_its_documents(example):
    assert rules.check(example.design()) == []
    assert dict(example.documents()) == {
        str(path.relative_to(FOLDER / example.key)): path.read_bytes()
        for path in FOLDER.glob(f"{example.key}/**/*.*")
        if path.suffix != ".pyc"
    }


def test_every_team_file_is_listed():
    assert sorted(example.key for example in EXAMPLES) == sorted(path.stem for path in FOLDER.glob("*.yaml"))


RECORDED = {example.key: example for example in EXAMPLES if example.finished_run}


def opened(actions, key):
    return actions.library.open_recording(RECORDED[key].recording(), RECORDED[key].title)


@pytest.mark.parametrize("key", RECORDED)
def test_a_recorded_run_opens_whole_and_once_and_calls_no_model(either_database, studio, actions, store, endpoint, key):
    studio.run(team=team({"a": ""}))  # so that the recording's own row ids are taken
    endpoint.requests.clear()

    report = studio.show(run_id := opened(actions, key))

    assert (opened(actions, key), len(studio.runs()), endpoint.requests) == (run_id, 2, [])
    assert (report["status"], report["model"]) == ("done", "SmolLM3-3B (built-in)")
    assert sum(one.to_model for one in store.calls.transcript(run_id)) == report["usage"]["calls"]
    design = actions.designs.view(actions.runs.reopen(run_id)).design
    assert (design.steps, design.agents) == (RECORDED[key].design().steps, RECORDED[key].design().agents)
    assert {one.name: store.blobs.get(one.original) for one in design.attachments} == dict(RECORDED[key].documents())


def test_each_person_gets_a_recorded_run_of_their_own_also_after_deleting_it(studio):
    ann, bob = studio.actions("ann@example.org"), studio.actions("bob@example.org")
    ann.library.delete_run(opened(ann, "leases"))
    ids = opened(ann, "leases"), opened(bob, "leases")

    assert ids[0] != ids[1]
    assert ann.exports.report(ids[0])["steps"][0]["evidence"][0]["ends"]["state"] == "found"


def test_a_run_made_from_a_recorded_one_is_not_called_recorded(actions, endpoint):
    recorded = opened(actions, "report")
    actions.headless.wait(again := actions.runs.again(recorded))

    assert [actions.runs.find(one).is_recorded for one in (recorded, again)] == [True, False]


def test_another_model_is_named_as_the_reason_to_redo_a_recorded_table(actions, endpoint):
    design = actions.designs.view(actions.runs.reopen(run_id := opened(actions, "leases"))).design

    assert actions.runs.forecast(design, run_id).redo == {"terms": Redo(RedoCause.SETUP)}
