import pytest

from autoagents_studio.core.actions.headless import Order
from autoagents_studio.core.llm import rate_limiter
from autoagents_studio.core.llm.protocols.faults import ModelError
from autoagents_studio.core.llm.rate_limiter import BACK_OFF_SECONDS, CLIMB_SECONDS, RateLimiter, Wait, limiter_for
from autoagents_studio.core.llm.sending import MAX_SEND_TRIES
from autoagents_studio.core.views import Caps
from support.endpoint import Fail, Once, Say, in_turn
from support.teams import statuses, team, until

EIGHT_STEPS = team(dict.fromkeys("abcdefg", "") | {"h": "a b c d e f g"})


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def limiter(clock):
    return RateLimiter(clock)


@pytest.fixture
def no_back_off(monkeypatch):
    monkeypatch.setattr(rate_limiter, "BACK_OFF_SECONDS", (0,) * len(BACK_OFF_SECONDS))


def refusal(delay=None):
    return ModelError("Slow down.", "rate_limit", delay)


def started(limiter, most=100):
    return next((number for number in range(most) if limiter.try_start()), most)


def test_only_as_many_calls_go_at_once_as_the_endpoint_still_serves(limiter):
    started(limiter, 8)
    for _ in range(6):
        limiter.end(refusal())

    assert limiter.try_start() == Wait(0, calls_at_once=2)
    limiter.end()
    assert started(limiter) == 1


def test_when_all_are_refused_half_as_many_go_on_after_the_stated_delay(limiter, clock):
    started(limiter, 8)
    for _ in range(8):
        limiter.end(refusal(90))

    clock.now = 89
    assert limiter.try_start().seconds == 1
    clock.now = 90
    assert started(limiter) == 4


def test_the_calls_at_once_climb_back_slowly(limiter, clock):
    started(limiter, 3)
    limiter.end(refusal())

    clock.now = CLIMB_SECONDS - 1
    assert started(limiter) == 0
    clock.now = CLIMB_SECONDS
    assert started(limiter) == 1
    clock.now = 10**9
    assert started(limiter, 256) == 256


def test_with_no_stated_delay_it_outlasts_a_limit_by_the_minute_before_it_gives_up(limiter, clock):
    while not limiter.gave_up:
        if wait := limiter.try_start():
            clock.now += wait.seconds
        else:
            limiter.end(refusal())

    assert 60 < clock.now < 180


def test_it_never_gives_up_while_calls_are_served(limiter, clock):
    for _ in range(50):
        for outcome in (*[refusal()] * 5, None):
            clock.now += 100
            assert not limiter.try_start()
            limiter.end(outcome)

    assert not limiter.gave_up


def test_jobs_share_the_limiter_of_a_connection_and_no_other():
    shared = limiter_for("https://a.test", "key")

    assert limiter_for("https://a.test", "key") is shared
    assert shared not in (limiter_for("https://b.test", "key"), limiter_for("https://a.test", "other key"))


def test_refusals_for_the_rate_use_up_no_retries(talk, no_back_off):
    assert talk.write(*[Fail(429)] * (MAX_SEND_TRIES + 1), "Done.").text == "Done."


def test_a_delay_of_hours_fails_at_once_and_is_named(talk):
    with pytest.raises(ModelError, match="a wait of 3 h 0 min"):
        talk.write(Fail(429, headers={"retry-after": "10800"}))
    assert len(talk.requests) == 1


def test_parallel_steps_finish_on_an_endpoint_that_serves_two_at_once(studio, endpoint, model):
    all_were_sent = Once(lambda: len(endpoint.requests) >= 7)
    model.draft = lambda body: Fail(429) if endpoint.at_once > 2 else Say("Done.", hold=all_were_sent)

    report = studio.run(team=EIGHT_STEPS)

    assert set(statuses(report).values()) == {"done"}
    assert report["usage"]["calls"] == len(endpoint.requests) > 8


def test_an_endpoint_that_serves_nothing_fails_the_run_in_its_own_words(studio, model, no_back_off):
    model.draft = Fail(429, {"error": {"message": "Too many, too fast."}})

    report = studio.run(team=EIGHT_STEPS)

    assert report["status"] == "failed"
    assert "Too many, too fast." in report["error"]
    assert "Resume later" in report["error"]


def test_a_stated_delay_is_shown_holds_back_other_runs_and_can_be_paused(actions, endpoint, model):
    model.draft = in_turn(Fail(429, headers={"retry-after": "600"}), None)
    runs = []
    for _ in range(2):
        runs.append(actions.headless.start_run(Order(team=team({"a": ""})), Caps()))
        until(lambda: "Waiting for the rate limit of 127.0.0.1" in actions.runs.find(runs[-1]).activity)

    for run in runs:
        actions.control.pause(run)
        until(lambda run=run: actions.runs.find(run).status == "paused")
    assert len(endpoint.requests) == 1
