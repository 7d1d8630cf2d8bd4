"""Mounts the canvas, and takes in its gestures.

The browser sends its whole queue of gestures as the component's state, until a receipt for each comes back with the
data. So no gesture depends on one message arriving, and its id keeps it from being applied twice.
"""

import secrets
import threading
from collections.abc import Callable
from pathlib import Path

import streamlit as st
from cachetools import LRUCache

from autoagents_studio.core.views import Design, Json

from ..components.scripts import component
from .picture import picture

STYLE = Path(__file__).with_name("canvas.css").read_text(encoding="utf-8")
SESSION = "canvas session"
ID_FIELDS = ("target", "value", "after", "before", "to")

_receipts: LRUCache[str, str] = LRUCache(100_000)
"""By gesture id, the id of the row that it made, if any. Kept by the process, since a reload starts a new session."""
_lock = threading.Lock()


def show_canvas(key: str, drawn: Json, **data: object) -> None:
    """`drawn` is a `picture`. `data` has more of the type `Data` of session.js."""
    with _lock:
        receipts = {one["id"]: _receipts[one["id"]] for one in _queue(key) if one["id"] in _receipts}
    data |= {"key": key, "session": _session(), "picture": drawn, "receipts": receipts}
    mount = component("canvas/canvas.js", css=STYLE, isolate_styles=False)
    mount(key=key, data=data, on_gestures_change=lambda: None)


def show_plan(key: str, design: Design) -> None:
    """A canvas that is only for looking at."""
    show_canvas(key, picture(design))


def feed(key: str, **live: object) -> None:
    """Passes what changes by the second to the canvas `key`, from a fragment that polls."""
    with st.container(key=f"unseen {key}"):
        component("canvas/session.js", "feed")(key=f"{key} feed", data={"key": key, "live": live})


def take_gestures(key: str, apply: Callable[[str, Json], str | None]) -> None:
    """Calls `apply` once for each new gesture, in order, with its kind and fields. It returns a new row's id."""
    for id_, kind, fields in ((one["id"], one["do"], one["with"]) for one in _queue(key)):
        with _lock:
            if id_ in _receipts:
                continue
            _receipts[id_] = ""  # first, or one that raises would be sent again for ever
            # Until its receipt arrives, the browser knows a new row by the id of the gesture that made it.
            made = {name: _receipts.get(fields[name]) for name in ID_FIELDS if name in fields}
        if row := apply(kind, fields | {name: row for name, row in made.items() if row}):
            with _lock:
                _receipts[id_] = row


def _queue(key: str) -> list[Json]:
    """After a restart of the server, the browser repeats its last state, whose gestures may have been applied."""
    sent = (st.session_state.get(key) or {}).get("gestures") or {}
    return list(sent["queue"]) if sent.get("session") == _session() else []


def _session() -> str:
    return str(st.session_state.setdefault(SESSION, secrets.token_hex(8)))
