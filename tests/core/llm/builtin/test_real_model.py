"""The whole engine on the smallest built-in model. It writes nonsense, so only the mechanics are asserted."""

import asyncio

import pytest
from openai import OpenAI

from autoagents_studio import Studio
from autoagents_studio.core.disk import is_held
from autoagents_studio.core.llm.builtin.launcher import BuiltInModel
from support.teams import until

pytestmark = pytest.mark.real_model
DRAFTING_CALLS = 6


def test_a_task_is_drafted_run_and_judged(monkeypatch):
    monkeypatch.setenv("AUTOAGENTS_BUILTIN_MODEL", "SmolLM2-135M-Instruct")
    with Studio() as studio:
        brief = {"review_rounds": 1, "step_rounds": 1, "output_tokens": 300, "tool_turns": 1}
        report = studio.run("Write two sentences about tea.", settings=brief, max_calls=DRAFTING_CALLS)
        if report["status"] == "paused":  # it writes until it is stopped, so steps get less room than the Planner
            report = studio.resume(report["id"], max_calls=200, settings={"output_tokens": 80})
    assert (report["status"], report["error"]) == ("done", None)
    assert report["result"] == report["steps"][-1]["output"] != ""
    # The team, perhaps a plan of its own, the two reviews, and a draft and a verdict for each step.
    assert report["usage"]["calls"] >= 3 + 2 * len(report["steps"])
    assert min(report["usage"]["prompt_tokens"], report["usage"]["completion_tokens"]) > 0
    assert report["usage"]["cost"] is None


def test_the_opening_is_read_ahead_and_a_later_server_starts_with_it(tmp_path):
    choice, opening = "SmolLM2-135M-Instruct", "You plan teams of experts. " * 60

    def cached_tokens(warms_up):
        model = BuiltInModel(tmp_path)
        if warms_up:
            model.warm_up(choice, opening)
        url, key = asyncio.run(model.locate(choice, print))
        with OpenAI(base_url=url, api_key=key) as client:
            messages = [{"role": "system", "content": opening}, {"role": "user", "content": "A private task."}]
            usage = client.chat.completions.create(model=choice, messages=messages, max_tokens=1).usage
        model.release()
        (running,) = tmp_path.glob("built-in/*/running.lock")
        until(lambda: not is_held(running))
        return usage.prompt_tokens_details.cached_tokens

    assert [cached_tokens(warms_up) > 300 for warms_up in (False, True, False)] == [False, True, True]
