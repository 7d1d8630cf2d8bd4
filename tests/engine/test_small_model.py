"""What the built-in model is asked, with a scripted endpoint in its place."""

import pytest

from autoagents_studio import Studio
from autoagents_studio.core.drafting.guided import NOTES_ONLY
from autoagents_studio.core.llm.builtin.launcher import BuiltInModel
from support.endpoint import ScriptedEndpoint, in_turn
from support.model import CONTENT, TEAM, prompt
from support.teams import team

OUTLINE = {
    "preparation": [{"instruction": "List the dates.", "title": "Dates"}] * 2,
    "last": {"instruction": "Write the note.", "title": "Note"},
}


def form(body):
    return body.get("response_format", {}).get("json_schema", {}).get("name", "text")


@pytest.fixture
def replies():
    return {
        "Team": {"agents": TEAM},
        "Outline": OUTLINE,
        "Critique": CONTENT,
        "Glance": {"summary": "It says so.", "fits": True},
        "NextAction": {"action": "answer"},
        "text": "In May.",
    }


@pytest.fixture
def built_in(replies, monkeypatch):
    def answer(body):
        reply = replies[form(body)]
        return reply(body) if callable(reply) else reply

    async def locate(*_):
        return server.url, "key"

    monkeypatch.setattr(BuiltInModel, "locate", locate)
    with ScriptedEndpoint(answer) as server:
        yield server


@pytest.fixture
def studio(built_in):
    with Studio() as studio:
        yield studio


def test_code_wires_the_plan_and_takes_tools_from_the_tasks_words(studio):
    design = studio.draft("Write a note into note.md.")
    assert [(step["id"], step["agents"], step["needs"]) for step in design["steps"]] == [
        ("dates", ["Researcher"], []),
        ("dates-2", ["Researcher"], []),
        ("note", ["Writer"], ["dates", "dates-2"]),
    ]
    assert design["steps"][0]["instruction"] == f"List the dates. {NOTES_ONLY}"
    assert design["agents"][1]["tools"] == ["read_file", "write_file"]


def test_a_draft_ends_on_its_own_instruction_and_cannot_begin_with_a_tag(studio, built_in):
    report = studio.run(team=team({"a": "", "b": "a"}, "standard"))
    assert (report["result"], report["verified"]) == ("In May.", True)
    assert [(form(body), "grammar" in body) for body in built_in.requests] == [("text", True), ("Glance", False)] * 2
    assert prompt(built_in.requests[2]).endswith("Do only this: Do b.")
    draft, verdict = (body["messages"] for body in built_in.requests[2:])
    assert verdict[:-1] == [*draft, {"role": "assistant", "content": "In May."}]


def test_a_draft_that_does_not_fit_or_that_code_faults_is_sent_back(studio, replies):
    replies["Glance"] = in_turn({"summary": "It is on France.", "fits": False}, {"summary": "A note.", "fits": True})
    replies["text"] = in_turn("Paris.", "I saved it as note.md.", "In May.")
    report = studio.run(team=team({"a": ""}, "standard"))
    assert (report["result"], report["usage"]["calls"]) == ("In May.", 6)
