"""Caps hold, and prompts fit, whatever kind of text they hold and however the endpoint counts it."""

import random

import pytest

from autoagents_studio.core.llm.models.profile import ModelProfile
from autoagents_studio.core.store.job_store import Caps
from autoagents_studio.core.store.preferences import Defaults
from support.command import autoagents, reported, team_file
from support.limits import counting
from support.model import prompt
from support.teams import asked, team

CHAIN = {"a": "", "b": "a", "c": "b", "d": "c"}


def digit_by_digit(text):
    """As the tokenizers of Qwen, Gemini and SmolLM2 do."""
    return sum(not letter.isalpha() for letter in text.replace(" ", "")) + sum(map(str.isalpha, text)) // 4


@pytest.fixture
def figures(tmp_path):
    draw = random.Random(1).randint
    (tmp_path / "figures.txt").write_text("".join(f"{draw(1000, 9999)}.{draw(10, 99)};" for _ in range(3500)))
    return tmp_path / "figures.txt"


def tokens_of(report):
    return report["usage"]["prompt_tokens"] + report["usage"]["completion_tokens"]


@pytest.mark.parametrize("cap", [10_000, 100_000])
def test_a_cap_on_tokens_holds_on_text_full_of_digits(studio, endpoint, model, figures, cap):
    counting(endpoint, model, lambda _, body: digit_by_digit(prompt(body)))
    plan = team(dict.fromkeys("abcdefgh", ""), memory_tokens=30_000)

    report = studio.run(team=plan, attach=[figures], max_tokens=cap)

    assert report["status"] == "paused"
    assert cap - 32_000 < tokens_of(report) <= cap


def test_an_endpoint_that_counts_far_more_is_reckoned_with_from_its_first_reply_on(studio, endpoint, model):
    counting(endpoint, model, lambda size, _: 3 * size)
    plan = team(CHAIN) | {"task": "Write a note on the garden. " * 300}

    assert tokens_of(studio.run(team=plan, max_tokens=18_000)) in range(12_000, 18_001)
    assert tokens_of(studio.run(team=plan, max_tokens=6_000)) == 0


def test_a_prompt_full_of_digits_fits_the_context_at_the_first_try(studio, actions, endpoint, figures):
    actions.profiles.correct("scripted", ModelProfile(context_tokens=8192))
    studio.run(team=team({"a": ""}), attach=[figures])
    assert [digit_by_digit(prompt(body)) + body["max_tokens"] <= 8192 for body in endpoint.requests] == [True]


def test_each_part_of_a_text_full_of_digits_is_read_whole(studio, figures):
    plan = team({"a": ""}, memory_tokens=2000)
    plan["steps"][0]["for_each"] = "parts"
    assert studio.run(team=plan, attach=[figures])["warnings"] == []


def test_the_default_caps_hold_for_python_each_unless_the_call_gives_its_own(studio, actions, tmp_path):
    actions.configuration.set_defaults(Defaults(caps=Caps(calls=2, tokens=90_000)))
    (table := tmp_path / "tasks.csv").write_text("task\nOne.\n")

    reports = [
        studio.run(team=team(CHAIN)),
        studio.batch(team(CHAIN), table, out=tmp_path / "out.csv"),
        studio.run(team=team(CHAIN), max_calls=9),
    ]

    assert [(one["status"], one["usage"]["calls"]) for one in reports] == [("paused", 2), ("paused", 2), ("done", 4)]
    assert actions.runs.find(reports[-1]["id"]).caps == Caps(calls=9, tokens=90_000)


def test_the_default_caps_hold_for_every_command(actions, endpoint, tmp_path):
    actions.configuration.set_defaults(Defaults(caps=Caps(calls=1)))
    (cases := tmp_path / "cases.csv").write_text(
        "task,words\n" + "".join(f"Name {n} colours.,red\n" for n in range(10))
    )
    file = team_file(tmp_path, team(CHAIN))

    assert reported("run", "--team", file, status=3)["usage"]["calls"] == 1
    assert "cap of 1 call" in autoagents("draft", "Write a note.", "--out", tmp_path / "new.yaml", status=3).stderr
    autoagents("eval", "cases", "--data", cases, status=3)
    autoagents("improve", file, cases, "--out", tmp_path / "better.yaml", status=3)
    assert len(endpoint.requests) == 4


@pytest.mark.parametrize("asking", [{"task": "Write a 3,000-word essay."}, {"checks": {"min_words": 3000}}])
def test_a_text_that_the_model_cannot_write_is_named_before_the_run(studio, actions, endpoint, caplog, asking):
    actions.profiles.correct("scripted", ModelProfile(context_tokens=8192, reply_tokens=1200))
    plan = team({"a": ""})
    (plan if "task" in asking else plan["steps"][0]).update(asking)

    (notice,) = actions.runs.forecast(actions.headless.checked(plan)).too_long
    report = studio.run(team=plan)

    assert (notice.facts["wanted"], caplog.messages, report["warnings"][0]) == (
        3000,
        [notice.text],
        notice.text,
    )
    assert "at most 500" not in prompt(asked(endpoint, "draft")[0])


def test_a_text_that_the_model_can_write_gets_no_notice(actions):
    assert (
        actions.runs.forecast(actions.headless.checked(team({"a": ""}) | {"task": "Write 3,000 words."})).too_long == []
    )
