from autoagents_studio.core.design.model import Design, Step
from autoagents_studio.core.reports.timeline import MAX_PAUSE, SpanKind, timeline
from autoagents_studio.core.store.attempt_store import AttemptState
from autoagents_studio.core.store.exchanges import Call

DESIGN = Design(steps=[Step(id="a", title="Facts"), Step(id="b"), Step(id="c", needs=("a", "b"))])


def call(step, started, ended, error=""):
    state = "failed" if error else "saved" if ended else "open"
    return Call(
        0, step, state, True, "Writer", "Writes", 1, 1, 0, None, 100 + started, ended and 100 + ended, error, ""
    )


def spans(calls, step, now=0, **ended):
    attempts = {id_: AttemptState(0, id_, "done", "", "", "", "", False, 100, 100 + end) for id_, end in ended.items()}
    return [span for span in timeline(DESIGN, attempts, calls, 100, 100 + now) if span.step == step]


def test_a_step_waits_for_its_slowest_input_and_an_open_call_runs_until_now():
    waiting, working = spans([call("a", 0, 3), call("b", 0, 1), call("c", 3, None)], "c", now=5, a=3, b=1)
    assert (waiting.start, waiting.end, waiting.detail) == (0, 3, "Waited for 'Facts'")
    assert (working.start, working.end, working.kind) == (3, 5, SpanKind.MODEL_CALL)


def test_the_wait_before_a_retry_is_named():
    failed, waiting, _ = spans([call("a", 0, 1, "Busy."), call("a", 3, 4)], "a")
    assert (failed.kind, waiting.detail) == (SpanKind.FAILED_CALL, "Waited to try again")


def test_a_pause_of_a_day_is_drawn_short_and_keeps_its_real_length():
    _, pause, after = spans([call("a", 0, 1), call("a", 86_401, 86_403)], "a")
    assert (pause.end - pause.start, pause.seconds) == (MAX_PAUSE, 86_400)
    assert (after.start, after.end) == (1 + MAX_PAUSE, 3 + MAX_PAUSE)
