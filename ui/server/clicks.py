"""Seeing that a click is acted on, whatever the browser sends right after it.

Streamlit ends a run of the script as soon as the next message arrives, and that message no longer holds the click.
A table sends one by itself whenever it has been redrawn, so a button that was pressed just then would do nothing.
"""

import asyncio
from contextlib import suppress
from time import monotonic

from google.protobuf.message import DecodeError
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

CLICKS = ("trigger_value", "string_trigger_value", "json_trigger_value")
PATIENCE_SECONDS = 2.0
"""This long after a click the next message goes on, so that slow work can still be interrupted."""


class ClicksFirst:
    """Holds a tab's next message back until the run of the script that its click started has ended."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            tab = _Tab(receive, send)
            receive, send = tab.receive, tab.send
        await self._app(scope, receive, send)


class _Tab:
    def __init__(self, receive: Receive, send: Send) -> None:
        self._receive, self._send = receive, send
        self._clicked_at, self._has_started = 0.0, False
        self._acted = asyncio.Event()
        self._acted.set()

    async def receive(self) -> Message:
        message = await self._receive()
        asked = BackMsg()
        with suppress(DecodeError):  # Streamlit answers that
            asked.ParseFromString(message.get("bytes") or b"")
        if asked.HasField("rerun_script"):
            with suppress(TimeoutError):
                await asyncio.wait_for(self._acted.wait(), self._clicked_at + PATIENCE_SECONDS - monotonic())
            if any(widget.WhichOneof("value") in CLICKS for widget in asked.rerun_script.widget_states.widgets):
                self._clicked_at, self._has_started = monotonic(), False
                self._acted.clear()
            else:
                self._acted.set()
        return message

    async def send(self, message: Message) -> None:
        if not self._acted.is_set():
            kind = ForwardMsg.FromString(message.get("bytes") or b"").WhichOneof("type")
            self._has_started |= kind == "new_session"  # the end of an earlier run may still be on its way
            if kind == "script_finished" and self._has_started:
                self._acted.set()
        await self._send(message)
