"""Deduplicates clicks that start jobs.

Each page ends with a hidden field containing the number of the user's latest paid request, which the browser sends back
with every message. A click that matches a request made after that number is a duplicate: a double click, a rerun of the
script, or a stale tab.
"""

from collections.abc import Callable
from typing import ParamSpec

import streamlit as st

from autoagents_studio.core.views import fingerprint

from ..session import actions

Arguments = ParamSpec("Arguments")

FIELD = "latest-request"


def once_per_click(start: Callable[Arguments, str], *arguments: Arguments.args, **named: Arguments.kwargs) -> str:
    """Calls an action that returns a job's id. A duplicate click gets the first click's id instead."""
    key = fingerprint(start.__qualname__, arguments, named)
    return actions().control.once(key, lambda: start(*arguments, **named), after=seen_by_browser())


def seen_by_browser() -> int:
    """The number of the latest request that the browser's page knew of."""
    seen = st.session_state.get(FIELD, "")
    return int(seen) if seen.isdecimal() else actions().control.latest_request()


def stamp_page() -> None:
    """Adds the hidden field. Call it last, since the previous page's buttons work until this one is fully drawn."""
    st.session_state[FIELD] = str(actions().control.latest_request())
    st.html(f"<style>.st-key-{FIELD} {{ display: none; }}</style>")
    st.text_input("Latest request", key=FIELD, autocomplete="off")
