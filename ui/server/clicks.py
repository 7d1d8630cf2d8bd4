"""Middleware that stops a click from being lost to the browser's next message.

Streamlit interrupts the script as soon as the next message arrives, and that message no longer contains the click.
A table sends a message whenever it is redrawn, so a button pressed at that moment would do nothing.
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
"""The longest that a message is delayed after a click, so that slow work can still be interrupted."""


class ClicksFirst:
    """Delays a tab's next message until the script run started by its click has finished."""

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
        self._click_handled = asyncio.Event()
        self._click_handled.set()

    async def receive(self) -> Message:
        message = await self._receive()
        request = BackMsg()
        with suppress(DecodeError):  # Streamlit reports malformed messages
            request.ParseFromString(message.get("bytes") or b"")
        if request.HasField("rerun_script"):
            with suppress(TimeoutError):
                await asyncio.wait_for(self._click_handled.wait(), self._clicked_at + PATIENCE_SECONDS - monotonic())
            if any(widget.WhichOneof("value") in CLICKS for widget in request.rerun_script.widget_states.widgets):
                self._clicked_at, self._has_started = monotonic(), False
                self._click_handled.clear()
            else:
                self._click_handled.set()
        return message

    async def send(self, message: Message) -> None:
        if not self._click_handled.is_set():
            kind = ForwardMsg.FromString(message.get("bytes") or b"").WhichOneof("type")
            self._has_started |= kind == "new_session"  # the end of an earlier run may still be on its way
            if kind == "script_finished" and self._has_started:
                self._click_handled.set()
        await self._send(message)
