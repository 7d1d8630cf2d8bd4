import asyncio

import pytest
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from autoagents_studio.ui.server import clicks

STARTED = ForwardMsg(new_session={}).SerializeToString()
FINISHED = ForwardMsg(script_finished=ForwardMsg.FINISHED_SUCCESSFULLY).SerializeToString()


def asking(**value):
    return BackMsg(rerun_script={"widget_states": {"widgets": [{"id": "it", **value}]}}).SerializeToString()


CLICK, EDIT = asking(trigger_value=True), asking(string_value="typed")


def arrives(first, second, replies=()):
    """Whether the second message reaches Streamlit, once that has sent these replies to the first."""
    waiting, got = [first, second], []

    async def from_browser():
        return {"type": "websocket.receive", "bytes": waiting.pop(0)}

    async def to_browser(_):
        pass

    async def streamlit(_, receive, send):
        await receive()
        following = asyncio.ensure_future(receive())
        for reply in replies:
            await send({"type": "websocket.send", "bytes": reply})
        for _ in range(20):
            await asyncio.sleep(0)
        if following.done():
            got.append(following.result()["bytes"])

    asyncio.run(clicks.ClicksFirst(streamlit)({"type": "websocket"}, from_browser, to_browser))
    return got == [second]


@pytest.fixture(autouse=True)
def endless_patience(monkeypatch):
    monkeypatch.setattr(clicks, "PATIENCE_SECONDS", 3600)


@pytest.mark.parametrize("click", [CLICK, asking(string_trigger_value={"data": "a"}), asking(json_trigger_value="[]")])
def test_a_message_waits_until_the_click_before_it_has_been_acted_on(click):
    assert not arrives(click, EDIT, [STARTED])
    assert arrives(click, EDIT, [STARTED, FINISHED])


def test_the_end_of_an_earlier_run_is_not_taken_for_the_clicks():
    assert not arrives(CLICK, EDIT, [FINISHED, STARTED])


def test_nothing_waits_for_an_edit():
    assert arrives(EDIT, CLICK)


def test_slow_work_can_still_be_interrupted(monkeypatch):
    monkeypatch.setattr(clicks, "PATIENCE_SECONDS", 0)
    assert arrives(CLICK, EDIT, [STARTED])


def test_a_broken_message_is_left_to_streamlit():
    assert arrives(CLICK, b"\xff\xff")
