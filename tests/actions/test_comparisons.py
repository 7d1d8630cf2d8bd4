import pytest

from autoagents_studio.core.errors import BadInput
from support.model import prompt
from support.run_page import settled
from support.teams import asked, team


def test_the_single_call_gets_the_task_and_attachments_and_is_made_once(studio, actions, endpoint, tmp_path):
    (tmp_path / "hours.txt").write_text("Open on Saturdays.")
    run_id = studio.run(team=team({"a": ""}), attach=[tmp_path / "hours.txt"])["id"]
    single = actions.comparisons.start_single_call(run_id)
    actions.headless.wait(single)
    assert actions.comparisons.start_single_call(run_id) == single
    (told,) = map(prompt, asked(endpoint, "single"))
    assert "Write a note." in told
    assert "Open on Saturdays." in told
    with pytest.raises(BadInput, match="single call already"):
        actions.comparisons.start_single_call(single)


def test_the_blind_order_favours_neither_the_first_named_nor_the_lower_id(actions):
    pairs = [(f"a{number}", f"b{number}") for number in range(200)]
    orders = [actions.comparisons.blind_order(*pair) for pair in pairs]
    assert orders == [actions.comparisons.blind_order(*reversed(pair)) for pair in pairs]
    assert 70 < sum(order in pairs for order in orders) < 130


def test_a_tie_is_a_vote_and_an_outsider_cannot_win(actions):
    one, other, third = (settled(actions, team({"a": ""})) for _ in range(3))
    with pytest.raises(BadInput, match="one of them"):
        actions.comparisons.vote(one, other, third)
    assert actions.comparisons.voted(one, other) is None
    actions.comparisons.vote(one, other, "")
    assert actions.comparisons.voted(other, one) == ""


def test_a_judge_that_always_likes_the_first_answer_gives_a_tie(actions, model):
    model.judge = {"reasons": "It came first.", "score_a": 9, "score_b": 3}
    one, other = (settled(actions, team({"a": ""})) for _ in range(2))
    actions.headless.wait(actions.comparisons.ask_judge(one, other))
    _, judgement = actions.comparisons.judging(other, one)
    assert (judgement.winner, judgement.means) == ("tie", (6, 6))


def test_an_unfinished_run_is_not_judged(actions):
    done, paused = settled(actions, team({"a": ""})), settled(actions, team({"a": ""}), stepwise=True)
    with pytest.raises(BadInput, match="need a result"):
        actions.comparisons.ask_judge(done, paused)
