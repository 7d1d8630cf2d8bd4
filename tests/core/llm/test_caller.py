import asyncio
import threading

import pytest

from autoagents_studio.core.llm.caller import (
    CONTINUATIONS,
    DECISION_TRIES,
    Caller,
    Overflow,
    ReplayMismatch,
    UnusableReplies,
)
from autoagents_studio.core.llm.journal import ToolRequest
from autoagents_studio.core.llm.messages import Speaker, user
from autoagents_studio.core.llm.models.profile import ModelProfile, ProfileNotes
from autoagents_studio.core.llm.protocols.faults import ModelError
from autoagents_studio.core.llm.purposes import Purpose
from autoagents_studio.core.llm.schema import Unusable
from support.endpoint import Fail, Raw, Say, chunk
from support.journal import MemoryJournal

NAMES = {"names": ["Ann"]}
OVERFLOW = Fail(400, {"error": "maximum context length exceeded"})


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():  # noqa: ASYNC110 - the server's thread makes it true
            await asyncio.sleep(0.005)


def test_cut_text_is_continued(talk):
    reply = talk.write(Say("One tw", finish="length"), "o three.")
    assert (reply.text, reply.finish) == ("One two three.", "stop")
    assert talk.requests[1]["messages"][:2] == [
        {"role": "user", "content": "Go."},
        {"role": "assistant", "content": "One tw"},
    ]


def test_text_that_stays_cut_is_marked(talk):
    reply = talk.write(Say("la ", finish="length"))
    assert (reply.text, reply.finish) == ("la " * (1 + CONTINUATIONS), "length")


def test_text_with_no_room_to_continue_is_kept_and_marked(talk):
    reply = talk.write(Say("Long", finish="length"), OVERFLOW)
    assert (reply.text, reply.finish) == ("Long", "length")


@pytest.mark.parametrize("spent", [Raw([chunk("length", reasoning="Hm")]), Say("<think>Hm", finish="length")])
def test_a_model_that_thinks_up_its_room_gets_more(talk, spent):
    assert talk.write(spent, spent, "Yes.").text == "Yes."
    assert [body["max_tokens"] for body in talk.requests] == [100, 200, 400]


def test_cut_json_is_asked_for_again_with_more_room(talk):
    assert talk.decide(Say('{"names": ["A', finish="length"), NAMES).names == ["Ann"]
    assert [body["max_tokens"] for body in talk.requests] == [100, 200]


def test_json_that_stays_cut_is_an_error_and_the_next_try_asks_anew(talk):
    with pytest.raises(UnusableReplies, match="cut off at the limit of 400 tokens"):
        talk.decide(Say('{"names": ["A', finish="length"))
    assert len(talk.requests) == DECISION_TRIES
    assert talk.decide(NAMES).names == ["Ann"]


def test_an_unusable_decision_goes_back_with_the_reason(talk):
    def use(roster):
        if "Editor" in roster.names:
            raise Unusable("The team has no agent 'Editor'.")
        return roster.names

    assert talk.decide({"names": ["Editor"]}, NAMES, use=use) == ["Ann"]
    *_, reply, complaint = talk.requests[1]["messages"]
    assert reply == {"role": "assistant", "content": '{"names": ["Editor"]}'}
    assert "The team has no agent 'Editor'." in complaint["content"]


def test_awkward_text_reaches_the_model_unchanged(talk):
    text = '{"a": {b}} {{ 7 * 7 }} {% raw %} $5 and $10 <script>&</script> ![x](y.png)'
    talk.decide(NAMES, prompt=text)
    assert talk.requests[0]["messages"][0]["content"].startswith(text)


def test_a_replay_repeats_nothing_that_was_saved(talk):
    performed = []

    async def perform():
        performed.append(1)
        return {"text": "read"}

    async def work(calls):
        first = await calls.write(talk.speaker, [user("First.")])
        outcome = await calls.use_tool("Writer", ToolRequest("read_file", {}), perform)
        return first.text, outcome, (await calls.write(talk.speaker, [user("Second.")])).text

    with pytest.raises(ModelError):
        talk.run(work, "One.", Fail(401))
    assert talk.run(work, "Two.") == talk.run(work, "Other.") == ("One.", {"text": "read"}, "Two.")
    assert [body["messages"][0]["content"] for body in talk.requests] == ["First.", "Second.", "Second."]
    assert performed == [1]


def test_a_saved_reply_is_replayed_for_its_purpose_however_the_prompt_is_now_worded(talk):
    assert talk.write("One.", prompt="Old words.").text == talk.write("Two.", prompt="New words.").text == "One."


@pytest.mark.parametrize(
    "other", [Speaker("planner", "Planner", Purpose.PLAN), Speaker("planner", "Recruiter", Purpose.TEAM)]
)
def test_a_reply_saved_for_another_purpose_or_speaker_is_not_taken(talk, other):
    talk.write("One.")
    with pytest.raises(ReplayMismatch):
        talk.run(lambda _: Caller(talk.clients, talk.journal, 100, uses_tools=True).write(other, [user("Go.")]))
    talk.speaker = other
    assert talk.write("Two.").text == talk.write("Three.").text == "Two."


def test_no_request_asks_for_more_than_the_longest_reply(talk):
    talk.notes["scripted"] = ProfileNotes(corrected=ModelProfile(reply_tokens=150))
    with pytest.raises(UnusableReplies, match="limit of 150 tokens"):
        talk.decide(Say("{", finish="length"))
    assert [body["max_tokens"] for body in talk.requests] == [100, 150, 150]
    assert ["much shorter" in str(body["messages"]) for body in talk.requests] == [False, False, True]


def test_a_text_is_not_continued_past_what_later_prompts_have_room_for(talk):
    talk.notes["scripted"] = ProfileNotes(corrected=ModelProfile(context_tokens=2000))
    talk.output_tokens = 400
    reply = talk.write(Say("la ", finish="length"))
    assert (reply.text, reply.finish) == ("la la ", "length")


def test_an_overflow_that_was_worked_around_replays_the_same_way(talk):
    async def work(calls):
        try:
            return await calls.write(talk.speaker, [user("Long.")])
        except Overflow:
            return (await calls.write(talk.speaker, [user("Short.")])).text

    assert talk.run(work, OVERFLOW, "Fits.") == talk.run(work, "Other.") == "Fits."
    assert len(talk.requests) == 2


def test_a_request_is_recorded_before_it_is_sent(talk):
    talk.server.answer = lambda body: str([row.request.messages for row in talk.journal.rows] == [(user("Go."),)])
    assert talk.write().text == "True"
    assert talk.journal.rows[0].charge.tokens > 100


def test_cancelling_a_call_hangs_up(talk):
    async def work(calls):
        call = asyncio.create_task(calls.write(talk.speaker, [user("Go.")]))
        await until(lambda: talk.requests)
        call.cancel()
        await until(lambda: talk.server.dropped)

    talk.run(work, Say("Endless", hold=threading.Event()))
    assert "Stopped" in talk.journal.rows[0].error


def test_calls_at_once_are_limited(talk):
    talk.parallel, release = 3, threading.Event()

    async def work(_):
        callers = [Caller(talk.clients, MemoryJournal(), 100) for _ in range(9)]
        replies = asyncio.gather(*(calls.write(talk.speaker, [user("Go.")]) for calls in callers))
        await until(lambda: len(talk.requests) >= 3)
        release.set()
        return await replies

    assert len(talk.run(work, Say("Hi", hold=release))) == 9
    assert talk.server.most_at_once == 3
