"""The whole engine on the smallest built-in model. It writes nonsense, so only the mechanics are asserted."""

import pytest

from autoagents_studio import Studio

pytestmark = pytest.mark.real_model


def test_a_task_is_drafted_run_and_judged(monkeypatch):
    monkeypatch.setenv("AUTOAGENTS_BUILTIN_MODEL", "SmolLM2-135M-Instruct")
    with Studio() as studio:
        brief = {"review_rounds": 1, "step_rounds": 1, "output_tokens": 300, "tool_turns": 1}
        report = studio.run("Write two sentences about tea.", settings=brief)
    assert (report["status"], report["error"]) == ("done", None)
    assert report["result"] == report["steps"][-1]["output"] != ""
    # The team, perhaps a plan of its own, the two reviews, and a draft and a verdict for each step.
    assert report["usage"]["calls"] >= 3 + 2 * len(report["steps"])
    assert min(report["usage"]["prompt_tokens"], report["usage"]["completion_tokens"]) > 0
    assert report["usage"]["cost"] is None
