import pytest

from autoagents_studio.ui import session
from support.endpoint import Fail, in_turn
from support.run_page import opened, press, settled, words
from support.teams import team


@pytest.fixture(autouse=True)
def _app_has_the_studio(studio, monkeypatch):
    monkeypatch.setattr(session, "studio", lambda: studio)


def test_without_runs_the_page_says_how_to_get_some():
    assert [button.label for button in opened("compare").button] == ["Start with a task"]


def test_two_runs_are_chosen_on_the_page(actions):
    one, other = (settled(actions, team({"a": ""})) for _ in range(2))
    app = opened("compare", a=one, b="gone")
    assert "There is no run 'gone'" in words(app)
    app.selectbox[1].set_value(other).run()
    assert "Which is better?" in words(app)
    assert "two different runs" in words(opened("compare", a=one, b=one))


def test_the_order_in_the_address_does_not_tell_which_is_which(actions, model):
    model.draft = in_turn("Roses.", "Tulips.")
    one, other = (settled(actions, team({"a": ""})) for _ in range(2))
    assert words(opened("compare", a=one, b=other)) == words(opened("compare", a=other, b=one))


def test_revealing_casts_no_vote_and_shows_how_the_designs_differ(actions):
    one, other = settled(actions, team({"a": ""})), settled(actions, team({"a": "", "b": "a"}))
    app = opened("compare", a=one, b=other)
    assert not app.tabs
    press(app, "Reveal without voting")
    app.session_state["compare tab"] = "How the designs differ"
    assert "Added the step &#x27;b&#x27;" in words(app.run())
    assert actions.comparisons.voted(one, other) is None


def test_a_single_call_that_failed_says_why_and_can_be_tried_again(actions, model):
    model.single = in_turn(Fail(401), "Tulips.")
    run_id = settled(actions, team({"a": ""}))
    single = actions.comparisons.start_single_call(run_id)
    actions.headless.wait(single)
    app = opened("compare", a=run_id, b=single)
    assert "refused the API key" in words(app)
    assert "Output for" not in words(app)
    press(app, "Try again")
    actions.headless.wait(single)
    assert "Tulips." in words(app.run())


def test_the_cost_of_kept_steps_is_named(studio):
    one = studio.run(team=team({"a": ""}))
    other = studio.run(team=team({"a": "", "b": "a"}), from_run=one["id"])
    app = opened("compare", a=one["id"], b=other["id"])
    press(app, "Reveal without voting")
    tokens = one["usage"]["prompt_tokens"] + one["usage"]["completion_tokens"]
    assert f"The result took 1 call and {tokens} tokens more, for 1 step kept" in words(app)
