"""A cap holds, pauses no sooner than it must, and the figures beside it are true."""

import pytest

from autoagents_studio import BadInput
from autoagents_studio.core.reports.notices import describe_usage
from autoagents_studio.core.store.job_kinds import RunSpec
from autoagents_studio.core.store.job_store import Caps
from support.endpoint import Raw, Say, chunk
from support.run_page import settled, started
from support.teams import outputs, team, until

WIDE = {"a": "", "b": "", "c": "", "end": "a b c"}


@pytest.fixture
def priced(actions):
    """A whole reply of 4,000 tokens would cost $0.06."""
    actions.prices.set_own([("scripted", "3", "15")])


def writing(tokens):
    """A model that writes this many tokens, or as many as it may."""

    def reply(body):
        written = min(tokens, body.get("max_tokens") or body["max_completion_tokens"])
        usage = {"prompt_tokens": 50, "completion_tokens": written, "total_tokens": 50 + written}
        finish = "stop" if written == tokens else "length"
        return Raw([chunk(content=f"{written} tokens."), chunk(finish) | {"usage": usage}, "[DONE]"])

    return reply


def test_a_run_that_costs_less_than_its_cap_finishes_though_one_whole_reply_would_not_fit(
    studio, actions, model, priced
):
    model.draft = writing(300)
    report = studio.show(settled(actions, team(WIDE), caps=Caps(cost=0.05)))
    assert (report["status"], round(report["usage"]["cost"], 3)) == ("done", 0.019)


@pytest.mark.parametrize("caps", [Caps(cost=0.05), Caps(tokens=3600)])
def test_a_reply_that_outgrows_the_cap_pauses_the_run_and_is_never_its_result(studio, actions, model, priced, caps):
    model.draft = writing(2000)
    run_id = settled(actions, team(WIDE), caps=caps)
    paused, spent = studio.show(run_id), actions.runs.find(run_id).spent
    assert paused["status"] == "paused"
    assert spent.cost <= (caps.cost or 1)
    assert spent.tokens <= (caps.tokens or 10**6)

    actions.runs.resume(run_id, caps=Caps())
    actions.headless.wait(run_id)
    assert set(outputs(studio.show(run_id)).values()) == {"2000 tokens."}


@pytest.mark.parametrize(
    ("cap", "words"), [(0.005, "a reply of 500 tokens fit"), (0.02, "A reply needed more than was left under its cap")]
)
def test_the_pause_says_why(studio, actions, model, priced, cap, words):
    model.draft = writing(2000)
    assert words in studio.show(settled(actions, team({"a": ""}), caps=Caps(cost=cap)))["notice"]


@pytest.mark.parametrize("lower", [Caps(calls=1), Caps(tokens=10), Caps(cost=0.001)])
def test_a_cap_below_what_is_spent_is_refused(actions, model, priced, lower):
    model.draft = writing(300)
    run_id = settled(actions, team(WIDE), caps=Caps(calls=2))
    for change in (actions.runs.set_caps, lambda id_, caps: actions.runs.resume(id_, caps=caps)):
        with pytest.raises(BadInput, match="below what is spent"):
            change(run_id, lower)
    run = actions.runs.find(run_id)
    assert (run.status, run.caps) == ("paused", Caps(calls=2))


def test_a_call_that_a_cancel_drops_is_counted_by_an_estimate(studio, actions, model, endpoint):
    model.draft = Say("Never.", delay=3600)
    run_id = started(actions, team({"a": ""}))
    until(lambda: endpoint.requests)
    studio.cancel(run_id)
    report = studio.show(run_id)
    assert report["usage"]["prompt_tokens"] > 0
    assert report["usage_is_estimated"]
    assert "about" in describe_usage(actions.runs.find(run_id).spent)


def test_the_tokens_of_a_call_whose_process_died_are_unknown(store):
    run_id = store.jobs.create("", "Killed", RunSpec(), status="running", calls=1, held_tokens=4100)
    store.jobs.claim(run_id)
    assert describe_usage(store.jobs.find(run_id).spent) == "1 call · tokens unknown · cost unknown"
