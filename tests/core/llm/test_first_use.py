"""What a job finds out about a model that no list of ours knows."""

import json

from autoagents_studio.core.llm.messages import Request, ToolDefinition, user
from autoagents_studio.core.llm.protocols.chat_wire import wire_message, with_cache_control
from autoagents_studio.core.llm.protocols.explain import as_fixable
from autoagents_studio.core.llm.protocols.faults import ModelError
from autoagents_studio.core.llm.purposes import Purpose
from support.contracts import written
from support.endpoint import Raw, chunk, in_turn
from support.teams import team


def test_the_endpoints_list_gives_the_context_so_a_long_attachment_is_read_whole(studio, endpoint, tmp_path):
    endpoint.models = [{"id": "scripted", "max_model_len": 200_000}]
    report = studio.run(team=team({"a": ""}), attach=written(tmp_path, {"a.txt": "Some words. " * 9000 + "The end."}))
    assert ("The end." in json.dumps(endpoint.requests), report["warnings"]) == (True, [])


def test_a_reply_that_is_cut_while_thinking_gives_later_jobs_more_room(studio, model, endpoint):
    model.draft = in_turn(Raw([chunk(reasoning_content="Hm."), chunk("length"), "[DONE]"]), "Done.")
    studio.run(team=team({"a": "", "b": "a"}))
    studio.run(team=team({"a": ""}))
    assert [body["max_tokens"] for body in endpoint.requests] == [4000, 8000, 16_000, 16_000]


def test_only_an_error_about_tools_in_general_is_remembered():
    tools = (ToolDefinition(name="find_page", parameters={}),)
    request = Request(purpose=Purpose.DRAFT, model="m", messages=(), max_tokens=9, tools=tools)
    messages = (
        "tools.3.input_schema does not support oneOf",
        "Unsupported function find_page",
        "Tools are not supported",
    )
    refusals = (as_fixable(ModelError("", "refused", provider_message=one), request) for one in messages)
    assert [one.is_certain for one in refusals] == [False, False, True]


def test_openrouter_gets_claudes_cache_points_as_parts():
    message = user("Long text. Question?", cache_points=[11])
    assert with_cache_control(wire_message(message), message)["content"] == [
        {"type": "text", "text": "Long text. ", "cache_control": {"type": "ephemeral"}},
        {"type": "text", "text": "Question?"},
    ]
