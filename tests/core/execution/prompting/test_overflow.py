"""A request that does not fit always has a way out, and tool turns do not make a prompt grow without end."""

import json
from itertools import pairwise

import pytest

from support.endpoint import Say, in_turn
from support.limits import REFUSALS, limited, prompt_tokens
from support.model import prompt
from support.teams import asked, for_step, team


def writing(number, words=300):
    return Say(tool_calls=[("write_file", {"path": f"{number}.txt", "content": f"word{number} " + "words " * words})])


@pytest.mark.parametrize("refusal", REFUSALS)
def test_a_short_prompt_needs_only_a_lower_limit_on_the_reply(studio, endpoint, model, refusal):
    refused = limited(endpoint, model, 4096, refusal)

    report = studio.run(team=team({"a": "", "b": "a"}, "standard"))

    assert (report["verified"], report["warnings"], len(refused)) == (True, [], 1)


@pytest.mark.parametrize(("refusal", "refusals_in_two_runs"), [("with figures", 1), ("tokens a minute", 2)])
def test_only_a_stated_context_is_kept_for_later_runs(studio, endpoint, model, refusal, refusals_in_two_runs):
    refused = limited(endpoint, model, 4096, refusal)

    for _ in range(2):
        studio.run(team=team({"a": ""}))

    assert len(refused) == refusals_in_two_runs


@pytest.mark.parametrize("characters_per_token", [4, 2])
@pytest.mark.parametrize("refusal", REFUSALS)
def test_three_hundred_attachments_fit_a_small_context(
    studio, endpoint, model, tmp_path, refusal, characters_per_token
):
    for number in range(300):
        (tmp_path / f"minutes of meeting {number:03}.txt").write_text(f"Meeting {number} agreed on nothing. " * 12)
    refused = limited(endpoint, model, 4096, refusal, characters_per_token)

    report = studio.run(team=team({"a": ""}), attach=sorted(tmp_path.glob("*.txt")))

    assert report["status"] == "done"
    assert len(refused) <= 5
    assert "more of the attachments" in prompt(endpoint.requests[-1])
    assert "minutes of meeting 299.txt" in report["warnings"][0]


def test_a_prompt_that_is_known_not_to_fit_is_never_sent(studio, endpoint, model):
    refused = limited(endpoint, model, 4096)
    studio.run(team=team({"a": ""}))
    model.draft = for_step("a", "word " * 20_000)

    report = studio.run(team=team({"a": "", "b": "a"}, "standard", memory_tokens=50_000))

    assert (report["status"], len(refused)) == ("done", 1)


@pytest.mark.parametrize("words", [300, 6000])
def test_the_arguments_of_tool_calls_shrink_too(studio, endpoint, model, words):
    limited(endpoint, model, 4096)
    model.draft = in_turn(*(writing(number, words) for number in range(10)), None)

    report = studio.run(team=team({"a": ""}, tools=["write_file"]))

    assert (report["status"], len(report["files"])) == ("done", 10)
    calls = [call for message in endpoint.requests[-1]["messages"] for call in message.get("tool_calls", ())]
    assert json.loads(calls[-1]["function"]["arguments"])["path"] == "9.txt"


def test_many_tool_turns_keep_to_the_budget_and_mostly_begin_as_the_one_before(studio, endpoint, model):
    model.draft = in_turn(*(writing(number, 100) for number in range(60)), None)

    studio.run(team=team({"a": ""}, tools=["write_file"], tool_turns=99, memory_tokens=2000))

    sent = [body["messages"] for body in asked(endpoint, "draft")]
    assert max(map(prompt_tokens, endpoint.requests)) < 1.5 * 2 * 2000
    assert sum(later[: len(earlier)] != earlier for earlier, later in pairwise(sent)) <= 5
    assert all(messages[:2] == sent[0][:2] for messages in sent)
    assert "earlier tool calls are left out" in prompt(endpoint.requests[-1])


def test_superseded_tool_calls_go_before_older_ones(studio, endpoint, model):
    drafts = [
        Say(tool_calls=[("write_file", {"path": "a.txt", "content": f"try{n} " + "text " * 199})]) for n in range(6)
    ]
    model.draft = in_turn(writing("first", 20), *drafts, None)

    studio.run(team=team({"a": ""}, tools=["write_file"], memory_tokens=600))

    calls = json.dumps([message.get("tool_calls") for message in endpoint.requests[-1]["messages"]])
    assert [text in calls for text in ("wordfirst", "try0", "try5")] == [True, False, True]
