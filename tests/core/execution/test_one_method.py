"""Every model gets the same method. A small one gets tighter sizes."""

import pytest

from autoagents_studio import Studio
from autoagents_studio.core.llm.builtin.launcher import BuiltInModel
from autoagents_studio.core.llm.models.profile import ModelProfile
from support.endpoint import Fail, in_turn
from support.model import TEAM, instruction, kind, prompt
from support.teams import asked, team


@pytest.fixture
def built_in(endpoint, monkeypatch):
    """The scripted endpoint stands in for the built-in server."""

    async def locate(*_):
        return endpoint.url, "key"

    monkeypatch.setattr(BuiltInModel, "locate", locate)
    with monkeypatch.context() as unset:
        unset.delenv("OPENAI_BASE_URL")
        unset.delenv("AUTOAGENTS_MODEL")
        studio = Studio()
    with studio:
        yield studio


def fields(body):
    return body["response_format"]["json_schema"]["schema"]["properties"]


def test_the_built_in_model_plans_reviews_chooses_tools_and_adapts(built_in, endpoint, model):
    model.team = {"agents": [TEAM[0], TEAM[1] | {"tools": ["write_file"]}]}
    model.plan_review = in_turn({"state": "errand"}, None)
    model.revision = model.request(None)
    model.verdict = lambda body: (
        {"verdict": "pass", "plan": "change"} if instruction(body) == "Check the law." else None
    )
    model.adaptation = {"reason": "The law is strict.", "steps": [{"id": "text", "instruction": "Write it warily."}]}
    model.next_action = in_turn({"action": "write_file", "path": "a.txt"}, None)

    report = built_in.run("Write a note.")

    assert [step["id"] for step in report["steps"]] == ["facts", "angles", "legal", "text"]
    assert ("warily" in report["result"], report["files"], endpoint.most_at_once) == (True, ["a.txt"], 1)


def test_the_same_weights_behind_another_server_get_the_same_requests(built_in, endpoint, monkeypatch):
    def sent(studio):
        endpoint.requests.clear()
        studio.run("Write a note.", settings={"parallel": 1})
        return [body | {"model": ""} for body in endpoint.requests]

    monkeypatch.setenv("AUTOAGENTS_MODEL", "smollm3:3b")
    with Studio() as ollama:
        assert sent(ollama) == sent(built_in)


def test_a_small_model_gets_shorter_lists_and_lengths_and_a_large_one_none(built_in, studio, endpoint):
    for each in (built_in, studio):
        each.run("Write a note, note.md.", effort="quick")

    small, large = asked(endpoint, "plan")
    assert (fields(small)["steps"]["maxItems"], "maxItems" in fields(large)["steps"]) == (4, False)
    few, every = (fields(plan)["steps"]["items"]["required"] for plan in (small, large))
    assert [*few, "checks", "criteria", "fields", "rows", "keep", "for_each", "when"] == every
    assert ["at most" in prompt(body) for body in asked(endpoint, "draft")] == [True] * 3 + [False] * 3


@pytest.mark.parametrize(("refusal", "kept"), [("It does not support tools.", True), ("Bad function name.", False)])
def test_a_refusal_that_names_a_lack_is_kept_in_the_profile(studio, actions, endpoint, model, refusal, kept):
    model.draft = lambda body: Fail(400, {"error": {"message": refusal}}) if "tools" in body else None

    for _ in range(2):
        assert studio.run(team=team({"a": ""}, tools=["list_files"]))["status"] == "done"

    assert sum("tools" in body for body in endpoint.requests) == (1 if kept else 2)
    assert (actions.configuration.endpoint().profile("scripted").tools == "decisions") == kept


def test_a_corrected_profile_sets_the_budgets_and_redoes_no_step(studio, actions, endpoint, tmp_path):
    (contract := tmp_path / "contract.txt").write_text("A clause.\n" * 10_000 + "The last clause.")
    first = studio.run(team=team({"a": ""}), attach=[contract])
    actions.profiles.correct("scripted", ModelProfile(context_tokens=200_000))

    assert studio.run(from_run=first["id"])["usage"]["calls"] == 0
    studio.run(team=team({"a": ""}), attach=[contract])
    assert [(kind(body), "The last clause." in prompt(body)) for body in endpoint.requests] == [
        ("draft", False),
        ("draft", True),
    ]
