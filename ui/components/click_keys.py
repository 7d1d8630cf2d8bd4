"""Paying once for a click, however often it arrives.

Each page ends with a hidden field that holds the number of the person's latest paid request, and the browser sends
it back with every message. So a click says which requests its page knew of. One that equals a request made since
is a repeat: a double click, a rerun of the script, or a tab that was left open.
"""

from collections.abc import Callable
from typing import ParamSpec

import streamlit as st

from autoagents_studio.core.views import fingerprint

from ..session import actions

Arguments = ParamSpec("Arguments")

FIELD = "latest-request"


def once(start: Callable[Arguments, str], *arguments: Arguments.args, **named: Arguments.kwargs) -> str:
    """Call an action that returns a job's id. If the click is a repeat, return the id that the first one got."""
    key = fingerprint(start.__qualname__, arguments, named)
    return actions().control.once(key, lambda: start(*arguments, **named), after=seen_by_browser())


def seen_by_browser() -> int:
    """The latest request as of the page from which the browser sent its message."""
    seen = st.session_state.get(FIELD, "")
    return int(seen) if seen.isdecimal() else actions().control.latest_request()


def stamp_page() -> None:
    """Call it last. Until a page has been drawn to its end, the buttons of the one before can still be pressed."""
    st.session_state[FIELD] = str(actions().control.latest_request())
    st.html(f"<style>.st-key-{FIELD} {{ display: none; }}</style>")
    st.text_input("Latest request", key=FIELD, autocomplete="off")
