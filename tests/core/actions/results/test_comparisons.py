import re

import pytest

from autoagents_studio import Studio
from autoagents_studio.core.actions.settings.configuration import Defaults
from autoagents_studio.core.errors import BadInput
from autoagents_studio.core.llm.models.profile import ModelProfile
from autoagents_studio.core.store.job_store import Caps
from autoagents_studio.core.text.tokens import tokens
from autoagents_studio.core.warnings import WarningCode
from support.endpoint import Say, ScriptedEndpoint, in_turn
from support.model import prompt
from support.run_page import settled
from support.teams import asked, team


def test_the_single_call_gets_the_task_and_attachments_and_is_made_once(studio, actions, endpoint, tmp_path):
    (tmp_path / "hours.txt").write_text("Open on Saturdays.")
    run_id = studio.run(team=team({"a": ""}), attach=[tmp_path / "hours.txt"])["id"]
    single = actions.comparisons.start_baseline(run_id)
    actions.headless.wait(single)
    assert actions.comparisons.start_baseline(run_id) == single
    (told,) = map(prompt, asked(endpoint, "single"))
    assert "Write a note." in told
    assert "Open on Saturdays." in told
    with pytest.raises(BadInput, match="had no team"):
        actions.comparisons.start_baseline(single)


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


@pytest.mark.parametrize(("own", "used"), [(None, "scripted"), ("special", "special")])
def test_the_single_call_uses_the_model_that_wrote_the_result(actions, endpoint, monkeypatch, own, used):
    run_id = settled(actions, team({"a": ""}) | {"agents": [{"name": "Writer", "model": own}]})
    monkeypatch.setenv("AUTOAGENTS_MODEL", "todays")
    with Studio() as today:
        single = today.actions().comparisons.start_baseline(run_id)
        today.actions().headless.wait(single)
    assert [body["model"] for body in asked(endpoint, "single")] == [actions.runs.find(single).model] == [used]


def test_no_single_call_is_made_at_another_endpoint_than_the_runs(actions, monkeypatch):
    run_id = settled(actions, team({"a": ""}))
    with ScriptedEndpoint() as other:
        monkeypatch.setenv("OPENAI_BASE_URL", other.url)
        with Studio() as today, pytest.raises(BadInput, match="choose it again in Settings"):
            today.actions().comparisons.start_baseline(run_id)
    assert (other.requests, actions.comparisons.baseline_of(run_id)) == ([], None)


def test_the_single_call_obeys_the_default_cap(actions, endpoint):
    run_id = settled(actions, team({"a": ""}))
    actions.configuration.set_defaults(Defaults(caps=Caps(tokens=10)))
    actions.headless.wait(single := actions.comparisons.start_baseline(run_id))
    assert (actions.runs.find(single).is_capped, asked(endpoint, "single")) == (True, [])


def test_the_first_vote_stands_and_stays_blind(actions):
    one, other = (settled(actions, team({"a": ""})) for _ in range(2))
    comparisons = actions.comparisons
    comparisons.vote(one, other, one)
    comparisons.reveal(one, other)
    comparisons.vote(other, one, other)
    assert (comparisons.voted(one, other), comparisons.was_revealed(one, other)) == (one, False)


@pytest.fixture
def pair_with_files(studio, model, tmp_path):
    def run(attached, files):
        (tmp_path / "hours.txt").write_text(attached)
        calls = [("write_file", {"path": path, "content": text}) for path, text in files.items()]
        model.draft = in_turn(Say(tool_calls=calls), "See the files.", "No file.")
        writing = team({"a": ""}, tools=["write_file"])
        return [studio.run(team=writing, attach=[tmp_path / "hours.txt"])["id"] for _ in range(2)]

    return run


def judged(actions, one, other):
    actions.headless.wait(actions.comparisons.ask_judge(one, other))
    return actions.comparisons.judging(one, other)[1]


def test_the_judge_reads_the_attachments_and_each_answers_files_once_for_a_pair(actions, endpoint, pair_with_files):
    one, other = pair_with_files("Open on Saturdays.", {"note.md": "Roses."})
    assert actions.comparisons.unread(judged(actions, one, other)) == ""
    judged(actions, other, one)
    prompts = list(map(prompt, asked(endpoint, "judge")))
    assert all("Open on Saturdays." in text for text in prompts)
    owners = [re.search(r"Answer (.)'s file \"note.md\":\n<file>\nRoses", text)[1] for text in prompts]
    assert "".join(owners) == "AAABBB"


def test_what_did_not_fit_or_is_no_text_is_named(actions, store, endpoint, pair_with_files):
    one, other = pair_with_files("Open late. " * 3000, {"note.md": "Roses.", "chart.bin": "\x01\x02" * 50})
    small = ModelProfile(context_tokens=4000)
    store.preferences.change_notes(endpoint.url, ["scripted"], lambda _, notes: notes.but(corrected=small))
    said = actions.comparisons.unread(judged(actions, one, other))
    assert re.fullmatch(
        r"The judge read nothing of the file 'chart.bin', which it cannot read; "
        r"only [\d,]+ of the 33,000 characters of the attachment 'hours.txt'\.",
        said,
    )
    actions.headless.wait(single := actions.comparisons.start_baseline(one))
    warning = actions.inspection.delivery(single).other_warnings[0]
    assert (warning.code, "hours.txt" in warning.text) == (WarningCode.PARTLY_READ, True)
    told = [prompt(body) for kind in ("judge", "single") for body in asked(endpoint, kind)]
    assert max(map(tokens, told)) < 4000
    assert "Roses." in told[0]


def test_one_agent_gets_the_teams_tools_attachments_and_caps_and_no_observer(studio, actions, endpoint, tmp_path):
    (tmp_path / "facts.txt").write_text("The sky is green.")
    plan = team({"a": "", "b": "a"}, "standard", ["write_file"])
    run_id = studio.run(team=plan, attach=[tmp_path / "facts.txt"], max_calls=9)["id"]
    endpoint.requests.clear()

    actions.headless.wait(alone := actions.comparisons.start_baseline(run_id, "agent"))

    (request,) = endpoint.requests
    assert ([tool["function"]["name"] for tool in request["tools"]], "is green" in prompt(request)) == (
        ["write_file"],
        True,
    )
    assert (actions.runs.find(alone).caps.calls, studio.show(alone)["status"]) == (9, "done")
    assert actions.comparisons.start_baseline(run_id, "agent") == alone != actions.comparisons.start_baseline(run_id)
