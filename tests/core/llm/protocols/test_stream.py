import json
import threading

import pytest

from autoagents_studio.core.llm import sending
from autoagents_studio.core.llm.messages import Usage
from autoagents_studio.core.llm.protocols.chat_wire import wire_message
from support.endpoint import Fail, Raw, Say, chunk


def piece(name=None, arguments=None, **fields):
    return {**fields, "function": {"name": name, "arguments": arguments}}


def called(reply):
    return [(call.name, json.loads(call.arguments)) for call in reply.message.tool_calls]


def test_empty_chunks_are_passed_over_and_usage_is_read_from_the_end(talk):
    usage = {"prompt_tokens": 9, "completion_tokens": 2, "prompt_tokens_details": {"cached_tokens": 4}}
    chunks = [{"choices": []}, chunk("stop", content="Hi"), {"choices": [{"delta": None}]}, {"usage": usage}]
    reply = talk.write(Raw(chunks))
    assert (reply.text, reply.usage) == ("Hi", Usage(prompt_tokens=9, completion_tokens=2, cached_tokens=4))
    assert talk.requests[0]["stream_options"] == {"include_usage": True}


def test_missing_usage_is_unknown_and_not_zero(talk):
    talk.write(Raw([chunk("stop", content="Hi")]))
    assert (talk.journal.rows[0].reply.usage, talk.journal.rows[0].cost) == (None, None)


def test_usage_needs_no_details(talk):
    usage = {"prompt_tokens": 9, "completion_tokens": 2, "prompt_tokens_details": None}
    assert talk.write(Raw([chunk("stop", content="Hi") | {"usage": usage}])).usage.cached_tokens == 0


@pytest.mark.parametrize(
    "answer",
    [
        Raw([chunk(reasoning="Hm."), chunk("stop", content="Yes.")]),
        Raw([chunk(reasoning_content="Hm."), chunk("stop", content="Yes.")]),
        "\n<think>\nHm.\n</think>\n\nYes.",
        "Hm.\n</think>\n\nYes.",
    ],
)
def test_thoughts_are_kept_apart_from_the_text(talk, answer):
    reply = talk.write(answer)
    assert (reply.message.thoughts, reply.text) == ("Hm.", "Yes.")


@pytest.mark.parametrize("text", ["Strip </think> first.", "Like so:\n<think>\nHm.\n</think>\nSee?"])
def test_text_about_think_tags_is_left_whole(talk, text):
    assert talk.write(text).text == text


def test_a_character_split_between_chunks_is_rejoined(talk):
    chunks = [chunk(content="\ud83d"), chunk(content="\ude00\0", tool_calls=[piece("a", '{"x": "\ud83d')])]
    reply = talk.write(Raw([*chunks, chunk("stop", tool_calls=[piece(None, '\ude00"}')])]), tools=True)
    assert (reply.text, called(reply)) == ("😀", [("a", {"x": "😀"})])


def test_partial_text_reaches_the_journal(talk, monkeypatch):
    monkeypatch.setattr(sending, "STREAM_SECONDS", 0)
    seen, partials = threading.Event(), []

    def stream(row, partial):
        partials.append(partial)
        if partial == "abcd":
            seen.set()

    talk.journal.stream = stream
    assert talk.write(Say("abcdef", hold=seen)).text == "abcdef"
    assert "abcd" in partials


def test_an_endpoint_that_ignores_streaming_is_understood(talk):
    message = {"content": "Hi", "tool_calls": [piece("a", ""), piece("a", {"x": 1})]}
    usage = {"prompt_tokens": 9, "completion_tokens": 2}
    reply = talk.write(Fail(200, {"choices": [{"message": message}], "usage": usage}), tools=True)
    assert (reply.text, called(reply), reply.usage) == ("Hi", [("a", {}), ("a", {"x": 1})], Usage(**usage))


def test_a_plain_reply_that_was_cut_is_continued(talk):
    cut = Fail(200, {"choices": [{"message": {"content": "One "}, "finish_reason": "length"}]})
    assert talk.write(cut, "two.").text == "One two."


def test_a_stream_under_the_wrong_content_type_is_understood(talk):
    assert talk.write(Fail(200, f"data: {json.dumps(chunk('stop', content='Hi'))}\n\n")).text == "Hi"


ONE, TWO, START = '{"x": 1}', '{"x": 2}', '{"x": '
TWO_CALLS = {
    "interleaved": [
        piece("read", START, index=0, id="p"),
        piece("read", START, index=1, id="q"),
        piece(None, "1}", index=0),
        piece(None, "2}", index=1),
    ],
    "interleaved by id alone": [
        piece("read", START, id="p"),
        piece("read", START, id="q"),
        piece(None, "1}", id="p"),
        piece(None, "2}", id="q"),
    ],
    "no index or id": [piece("read", ONE), piece("read", TWO)],
    "one index": [piece("read", ONE, index=0, id="p"), piece("read", TWO, index=0, id="q")],
    "one id": [piece("read", ONE, index=0, id="p"), piece("read", TWO, index=0, id="p")],
    "the name repeated": [piece("read", START, index=0), piece("read", "1}", index=0), piece("read", TWO, index=1)],
    "the name repeated, the id given once": [
        piece("read", START, index=0, id="p"),
        piece("read", "1}", index=0),
        piece("read", "", index=0),
        piece("read", TWO, index=1, id="q"),
    ],
    "the id before the name": [piece(index=0, id="p"), piece("read", ONE, index=0), piece("read", TWO, index=1)],
    "the name in parts": [piece("re", index=0, id="p"), piece("ad", ONE, index=0), piece("read", TWO, index=1)],
    "a new id on each piece": [piece("read", START, id="p"), piece(None, "1}", id="q"), piece("read", TWO, id="r")],
}


@pytest.mark.parametrize("pieces", TWO_CALLS.values(), ids=TWO_CALLS)
def test_tool_calls_are_put_together_however_they_are_split(talk, pieces):
    reply = talk.write(Raw([*(chunk(tool_calls=[part]) for part in pieces), chunk("stop")]), tools=True)
    assert called(reply) == [("read", {"x": 1}), ("read", {"x": 2})]
    assert len({call.id for call in reply.message.tool_calls} - {""}) == 2


def test_a_providers_own_fields_stay_with_the_call_through_a_replay(talk):
    signed = piece("read", ONE, id="p", type="function", extra_content={"google": {"thought_signature": "s"}})
    talk.write(Raw([chunk("stop", tool_calls=[signed])]), tools=True)
    replayed = talk.write(Fail(401), tools=True).message
    assert wire_message(replayed) == {"role": "assistant", "content": None, "tool_calls": [signed]}


def test_a_cut_tool_call_is_asked_for_again_with_more_room(talk):
    cut, whole = Say(tool_calls=[("read", START)], finish="length"), Say(tool_calls=[("read", {"x": 1})])
    assert called(talk.write(cut, whole, tools=True)) == [("read", {"x": 1})]
    assert [body["max_tokens"] for body in talk.requests] == [100, 200]
