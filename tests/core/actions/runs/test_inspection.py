import pytest

from autoagents_studio.core.errors import BadInput
from autoagents_studio.core.execution.memory.dynamic import MAX_DIGESTS
from autoagents_studio.core.execution.scheduling.build import Redo, RedoCause
from autoagents_studio.core.store import attempt_store
from autoagents_studio.core.store.attempt_store import ResultStore
from support.endpoint import Say, in_turn
from support.model import prompt
from support.run_page import settled
from support.teams import asked, for_step, team

DIAMOND = {"a": "", "b": "a", "c": "a", "d": "b c"}


def chain(length):
    return {f"s{number}": f"s{number - 1}" if number else "" for number in range(length)}


def test_long_term_memory_holds_the_ancestors_alone(actions):
    run_id = settled(actions, team(DIAMOND))
    assert [step.id for step in actions.inspection.step(run_id, "c").long_term] == ["a"]
    with pytest.raises(BadInput, match="no such step"):
        actions.inspection.step(run_id, "z")


def test_the_preview_of_a_memory_is_what_the_step_is_then_sent(actions, endpoint):
    plan = chain(MAX_DIGESTS + 5)
    last = list(plan)[-1]
    fork = actions.steering.send_back(settled(actions, team(plan, "standard")), last, "Again.")
    preview = actions.inspection.step(fork, last)
    actions.runs.resume(fork)
    actions.headless.wait(fork)
    assert not preview.begun
    assert preview.trace.memory[0].text == "[3 still earlier steps left out]"
    assert preview.trace.memory == actions.inspection.step(fork, last).trace.memory
    assert all(part.text in prompt(asked(endpoint, "draft", last)[-1]) for part in preview.trace.memory)


def test_a_page_reads_no_more_results_of_a_long_run_than_of_a_short_one(actions, monkeypatch):
    read, finished, counts = [], attempt_store.Finished, []
    monkeypatch.setattr(attempt_store, "Finished", lambda **fields: read.append(1) or finished(**fields))
    for length in (20, 60):
        run_id = settled(actions, team(chain(length)))
        read.clear()
        actions.inspection.delivery(run_id)
        actions.inspection.step(run_id, f"s{length - 1}")
        counts.append(len(read))
    assert 0 < counts[0] == counts[1]


def test_the_files_of_a_far_ancestor_are_in_the_folder_and_keep_an_edit_valid(actions, model):
    model.draft = for_step("s0", in_turn(Say(tool_calls=[("write_file", {"path": "x.txt", "content": "X"})]), None))
    fork = actions.steering.edit_memory(settled(actions, team(chain(20), tools=["write_file"])), "s19", "Mine.")
    detail = actions.inspection.step(fork, "s19")
    assert actions.inspection.file(fork, detail.files_before["x.txt"]) == b"X"
    assert (detail.steering.memory, detail.stale_steering) == ("Mine.", None)


def test_what_is_redone_has_its_reason_and_an_estimate(actions):
    run_id = settled(actions, team(DIAMOND))
    fork = actions.steering.edit_memory(run_id, "b", "Mine.")
    assert actions.inspection.redone(run_id) == {}
    assert actions.inspection.redone(fork) == {"b": Redo(RedoCause.STEERING), "d": Redo(RedoCause.INPUT_REDONE, "b")}
    assert actions.inspection.remaining(fork).high.calls == 2
    assert actions.inspection.delivery(fork).result is None


def test_an_edit_made_for_other_inputs_is_flagged_and_not_applied(actions):
    run_id = settled(actions, team(DIAMOND))
    for step in ("d", "a"):
        run_id = actions.steering.edit_memory(run_id, step, f"For {step}.")
        actions.runs.resume(run_id)
        actions.headless.wait(run_id)
    detail = actions.inspection.step(run_id, "d")
    assert (detail.steering, detail.stale_steering.memory) == (None, "For d.")


def test_an_input_that_ends_while_the_page_is_drawn_is_no_longer_to_be_redone(studio, actions, monkeypatch):
    old = studio.run(team=team({"a": "", "b": "a"}))["id"]
    new = studio.resume(actions.steering.send_back(old, "a", "Again."))["id"]
    read = ResultStore.steps_with_results
    monkeypatch.setattr(ResultStore, "steps_with_results", lambda *given: set() if given[1] == new else read(*given))
    assert list(actions.inspection.redone(new)) == ["b"]
