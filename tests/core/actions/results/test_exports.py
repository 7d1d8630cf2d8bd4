import io
import json
import zipfile

import pytest

from autoagents_studio.core.actions.headless import Order
from autoagents_studio.core.errors import BadInput
from autoagents_studio.core.store.job_store import Caps
from support.endpoint import Fail, Say, in_turn
from support.run_page import AWKWARD, propose_change, settled
from support.teams import for_step, team


def writing(actions, model, path):
    model.draft = in_turn(Say(tool_calls=[("write_file", {"path": path, "content": "File."})]), "Result.")
    return settled(actions, team({"a": ""}, tools=["write_file"]))


def test_the_result_never_replaces_a_file_of_the_same_name(actions, model):
    with zipfile.ZipFile(io.BytesIO(actions.exports.zip(writing(actions, model, "Result.md")))) as archive:
        content = {name: archive.read(name) for name in archive.namelist()}
    assert content == {"Result.md": b"File.", "result-2.md": b"Result.\n"}


def test_writing_follows_no_link_out_of_the_folder(actions, model, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "notes").symlink_to(tmp_path)
    with pytest.raises(BadInput, match="leads out"):
        actions.exports.write(writing(actions, model, "notes/x.txt"), tmp_path / "out")
    assert not (tmp_path / "x.txt").exists()


def test_the_markdown_carries_the_warnings(actions, model):
    model.draft = "See [plan.pdf, p. 2]."
    assert "matches nothing that was read" in actions.exports.markdown(settled(actions, team({"a": ""})))


def test_the_json_has_the_calls_of_kept_steps_too(actions, endpoint):
    revision = actions.steering.revise_result(settled(actions, team({"a": "", "b": "a"})), "Shorter.")
    actions.headless.wait(revision)
    steps = json.loads(actions.exports.json(revision))["steps"]
    sent = [call["request"]["messages"] for step in steps for call in step["calls"]]
    assert sent == [endpoint.requests[0]["messages"], endpoint.requests[3]["messages"]]


def test_the_report_has_changes_of_plan_and_keeps_text_as_text(actions, model):
    propose_change(model)
    model.draft = AWKWARD
    report = actions.exports.html(settled(actions, team({"a": "", "b": "a"}, "standard") | {"task": AWKWARD}))
    assert "It needs more care." in report
    assert "&lt;script&gt;" in report
    assert "<script" not in report
    assert "<img" not in report


def test_a_run_that_failed_can_be_reported_even_without_a_plan(actions, model):
    model.team, model.draft = Fail(401), for_step("a", Fail(401))
    undrafted = actions.headless.start_run(Order("Write a note."), Caps())
    actions.headless.wait(undrafted)
    for run_id in (undrafted, settled(actions, team({"a": ""}))):
        assert "refused the API key" in actions.exports.html(run_id)
