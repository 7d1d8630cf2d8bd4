import re
import threading

import pytest

from autoagents_studio.core.errors import BadInput
from autoagents_studio.core.llm.halts import PauseReason
from autoagents_studio.core.reports.notices import pause_notice
from autoagents_studio.core.store.job_store import Caps
from support.endpoint import Fail, Once, Say
from support.model import prompt
from support.teams import asked, until


def number(body):
    return int(re.search(r"topic(\d)", prompt(body))[1])


def knows_one(body):
    return f"A tale of alpha{number(body)}."


def table(results):
    return {score.name: (score.n, score.score) for score in results.scores}


def test_every_method_is_scored_on_its_final_story_alone(model, begin, ended):
    def single(body):
        n, text = number(body), prompt(body)
        if "Plan:" in text:
            return f"Plan: alpha{n} beta{n}\nStory: nothing"
        if "Participants" in text:
            return f"Lead: beta{n}\nFinal answer: alpha{n}" + (f" beta{n}" if "Profiles:" in text else "")
        return knows_one(body)

    model.single = single
    model.draft = lambda body: f"{'beta' if 'Write it.' in prompt(body) else 'alpha'}{number(body)}"
    results = ended(begin(limit=2, effort="quick"))
    assert results.job.status == "done"
    assert table(results) == {
        "standard": (2, 50),
        "cot": (2, 0),
        "spp-profile": (2, 100),
        "spp": (2, 50),
        "autoagents": (2, 50),
    }
    assert [score.change for score in results.scores] == [None, -50, 50, 0, 0]
    assert results.rows[4].note == "1 of 2. Missing: Alpha0."


def test_rows_are_runs_that_open_but_stay_out_of_the_library(actions, studio, endpoint, model, begin, ended):
    model.single = knows_one
    results = ended(begin(methods=["Standard"], start=4))
    assert [row.task for row in results.rows] == [4, 5]
    assert studio.show(results.rows[1].run)["result"] == "A tale of alpha5."
    assert studio.runs() == []
    assert results.job.spent.calls == len(endpoint.requests) == 2
    assert results.job.spent.tokens == sum(row.tokens for row in results.rows) > 0
    actions.evaluations.delete(results.job.id)
    with pytest.raises(BadInput):
        studio.show(results.rows[0].run)
    assert actions.evaluations.listed() == ([], 0)


def test_a_cap_leaves_whole_tasks_and_resuming_repeats_nothing(actions, endpoint, model, begin, ended):
    model.single = knows_one
    eval_id = begin(methods=["cot", "standard"], caps=Caps(calls=5), settings={"parallel": 1})
    results = ended(eval_id)
    assert (results.job.status, pause_notice(results.job)) == ("paused", "It has reached its cap of 5 calls.")
    assert list(map(number, endpoint.requests)) == [0, 0, 1, 1, 2]
    assert table(results) == {"standard": (2, 50), "cot": (2, 50)}
    actions.evaluations.resume(eval_id, Caps(calls=12))
    assert ended(eval_id).job.status == "done"
    assert len(endpoint.requests) == 12


def test_a_run_that_its_evaluations_cap_paused_points_to_that_cap(studio, actions, begin, ended):
    results = ended(begin(methods=["standard"], caps=Caps(calls=1), settings={"parallel": 1}))
    run = actions.runs.find(results.rows[1].run)
    assert (results.job.pause_cause.reason, results.job.is_capped) == (PauseReason.OWN_CAP, True)
    assert (run.pause_cause.reason, run.is_capped) == (PauseReason.EVALUATION_CAP, False)
    assert "its evaluation's, so raise it there" in studio.show(run.id)["notice"]


@pytest.mark.parametrize("caps", [Caps(calls=7), Caps(tokens=700)])
def test_a_cap_holds_across_runs_that_go_at_once(endpoint, model, begin, ended, caps):
    model.single = Say("word " * 80, hold=Once(lambda: endpoint.at_once > 1))
    job = ended(begin(methods=["standard", "cot"], caps=caps, settings={"output_tokens": 120})).job
    assert job.status == "paused"
    assert 0 < job.spent.calls == len(endpoint.requests) <= (caps.calls or 11)
    assert job.spent.tokens <= (caps.tokens or 10**6)


def test_a_pause_reaches_the_runs_under_way(actions, endpoint, model, begin, ended):
    hold = threading.Event()
    model.draft = Say("alpha0", hold=hold)
    eval_id = begin(methods=["autoagents"], effort="quick", limit=3, settings={"parallel": 2})
    until(lambda: len(asked(endpoint, "draft")) == 2)
    actions.control.pause(eval_id)
    hold.set()
    assert [row.status for row in ended(eval_id).rows] == ["paused", "paused", "pending"]
    assert len(asked(endpoint, "draft")) == 2
    actions.evaluations.resume(eval_id)
    assert ended(eval_id).job.status == "done"
    assert len(asked(endpoint, "draft")) == 9


def test_a_cancel_reaches_the_runs_and_they_do_not_count(actions, endpoint, model, begin, ended):
    hold = threading.Event()
    model.single = lambda body: Say("x", hold=hold) if number(body) else knows_one(body)
    eval_id = begin(methods=["standard"], settings={"parallel": 2})
    until(lambda: len(endpoint.requests) == 3)
    actions.control.cancel(eval_id)
    results = ended(eval_id)
    assert [row.status for row in results.rows] == ["done", "cancelled", "cancelled", *["pending"] * 3]
    assert table(results) == {"standard": (1, 50)}
    until(lambda: endpoint.dropped == 2)


def test_a_failed_task_counts_and_is_tried_again_only_if_it_got_no_reply(actions, endpoint, model, begin, ended):
    model.single = lambda body: Fail(403) if number(body) == 1 else knows_one(body)
    model.team = "Not JSON."
    results = ended(eval_id := begin(methods=["standard", "autoagents"], limit=2))
    assert results.job.status == "done"
    assert table(results) == {"standard": (2, 25), "autoagents": (2, 0)}
    assert [score.failed for score in results.scores] == [1, 2]
    assert "denied access" in results.rows[2].note
    assert "no reply in 1 run" in actions.evaluations.outage(eval_id)
    model.single, before = knows_one, len(endpoint.requests)
    actions.evaluations.resume(eval_id)
    assert table(ended(eval_id)) == {"standard": (2, 50), "autoagents": (2, 0)}
    assert len(endpoint.requests) == before + 1
    assert not actions.evaluations.outage(eval_id)


@pytest.mark.parametrize(("limit", "requests"), [(1, 2), (6, 5)])
def test_an_endpoint_that_refuses_everything_fails_the_evaluation(endpoint, model, begin, ended, limit, requests):
    model.single = Fail(401)
    job = ended(begin(methods=["standard", "cot"], limit=limit, settings={"parallel": 1})).job
    assert job.status == "failed"
    assert "refused the API key" in job.error
    assert len(endpoint.requests) == requests


def test_requests_that_are_always_refused_do_not_block_the_rest(actions, model, begin, ended):
    model.single = lambda body: Fail(403) if number(body) < 3 else knows_one(body)
    eval_id = begin(methods=["standard", "cot"], settings={"parallel": 1})
    assert ended(eval_id).job.status == "failed"
    actions.evaluations.resume(eval_id)
    results = ended(eval_id)
    assert (results.job.status, table(results)) == ("done", {"standard": (6, 25), "cot": (6, 25)})
