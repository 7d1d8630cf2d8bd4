import threading

import pytest

from autoagents_studio.core.actions.settings.configuration import Defaults
from autoagents_studio.core.llm.models.endpoint import Connection, Price
from autoagents_studio.core.store.job_store import Caps
from autoagents_studio.core.text.strings import money
from autoagents_studio.ui import session
from autoagents_studio.ui.compare import choice
from support.endpoint import Fail, Say, in_turn
from support.run_page import opened, press, settled, words
from support.teams import asked, team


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


def test_a_run_that_was_deleted_since_the_last_visit_is_forgotten(actions):
    one = settled(actions, team({"a": ""}))
    app = opened("compare", {choice.LAST_PAIR_KEY: {"a": one, "b": "gone"}})
    assert (list(app.error), [box.value for box in app.selectbox]) == ([], [one, None])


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
    single = actions.comparisons.start_baseline(run_id)
    actions.headless.wait(single)
    app = opened("compare", a=run_id, b=single)
    assert "refused the API key" in words(app)
    assert "Output for" not in words(app)
    press(app, "Try again")
    actions.headless.wait(single)
    assert "Tulips." in words(app.run())


def test_a_reruns_figures_include_the_steps_that_it_kept_and_show_them_apart(studio, store):
    store.preferences.put("connection", Connection(prices={"scripted": Price(prompt=10_000, completion=10_000)}))
    one = studio.run(team=team({"a": ""}))
    other = studio.run(team=team({"a": "", "b": "a"}), from_run=one["id"])
    app = opened("compare", a=one["id"], b=other["id"])
    press(app, "Reveal without voting")
    kept, own = (run["usage"]["prompt_tokens"] + run["usage"]["completion_tokens"] for run in (one, other))
    shown = words(app).replace(":gray[]", "")
    assert f"Tokens]]  \n**{kept + own}**" in shown
    assert f"Cost]]  \n**{money((kept + own) / 100)}**" in shown
    assert f"builds on, with 1 step kept: 1 call · {kept} tokens · cost {money(kept / 100)}" in shown
    assert f"This run: 1 call · {own} tokens" in shown


def test_a_vote_after_a_reveal_in_another_tab_is_not_called_blind(actions):
    one, other = (settled(actions, team({"a": ""})) for _ in range(2))
    stale = opened("compare", a=one, b=other)
    press(opened("compare", a=other, b=one), "Reveal without voting")
    assert "this vote is not blind" in words(opened("compare", a=one, b=other))
    press(stale, "Result 1")
    assert "After the reveal, you preferred" in words(stale)


def test_the_voter_sees_the_files_and_the_attachments(studio, model, tmp_path):
    (tmp_path / "hours.txt").write_text("Open on Saturdays.")
    model.draft = in_turn(Say(tool_calls=[("write_file", {"path": "note.md", "content": "Roses."})]), "See the file.")
    writing = team({"a": ""}, tools=["write_file"])
    one, other = (studio.run(team=writing, attach=[tmp_path / "hours.txt"])["id"] for _ in range(2))
    shown = words(opened("compare", {"compared task": True}, a=one, b=other))
    assert all(text in shown for text in ("hidden until you vote", "Roses.", "Open on Saturdays."))


def test_a_judge_that_reaches_the_default_cap_goes_on_when_it_is_raised(actions, endpoint):
    one, other = (settled(actions, team({"a": ""})) for _ in range(2))
    actions.configuration.set_defaults(Defaults(caps=Caps(calls=2)))
    actions.comparisons.reveal(one, other)
    actions.headless.wait(judging := actions.comparisons.ask_judge(one, other))
    app = opened("compare", a=one, b=other)
    assert ("cap of 2 calls" in words(app), len(asked(endpoint, "judge"))) == (True, 2)
    app.text_input[0].set_value("6")
    press(app, "Resume")
    actions.headless.wait(judging)
    assert ("The judge calls it a tie" in words(app.run()), len(asked(endpoint, "judge"))) == (True, 6)


@pytest.mark.parametrize("change", ["revision", "note"])
def test_a_reworked_result_costs_all_that_it_took_to_make(studio, actions, change):
    runs = [studio.run("Write a note.")["id"]]
    for request in ("Shorter.", "Warmer."):
        steering, last = actions.steering, runs[-1]
        runs.append(
            steering.revise_result(last, request) if change == "revision" else steering.send_back(last, "text", request)
        )
        studio.resume(runs[-1])
    app = opened("compare", a=runs[0], b=runs[-1])
    press(app, "Reveal without voting")
    assert f"Calls]]  \n**{sum(studio.show(run)['usage']['calls'] for run in runs)}**" in words(app).replace(
        ":gray[]", ""
    )


def test_a_judge_can_be_cancelled(actions, model, endpoint):
    one, other = (settled(actions, team({"a": ""})) for _ in range(2))
    model.judge = Say("Thinking.", hold=threading.Event())
    app = opened("compare", a=one, b=other)
    for label in ("A tie", "Ask a judge", "Cancel the judge"):
        press(app, label)
    assert actions.comparisons.judging(one, other)[0].status == "cancelled"
    assert "Ask a judge" in [button.label for button in app.button]


def test_a_run_that_waits_for_an_answer_asks_for_it_on_this_page(actions, model):
    one = settled(actions, team({"a": ""}))
    model.draft = in_turn(Say(tool_calls=[("ask_user", {"question": "Which garden?"})]), None)
    other = settled(actions, team({"a": ""}, tools=["ask_user"]))
    app = opened("compare", a=one, b=other)
    assert all(text in words(app) for text in ("waits for your answer", "Which garden?"))
    press(app, "Let it decide")
    actions.headless.wait(other)
    assert actions.runs.find(other).status == "done"
