"""The parts of the page. Only the open one is drawn."""

from collections.abc import Callable

import streamlit as st

from ..session import explained
from . import brief, result, spend, steps, timeline
from .live import Live
from .page import RunPage


def show(page: RunPage, live: Live) -> None:
    parts: dict[str, Callable[[], None]] = {
        "Result": lambda: result.show(page),
        "Steps": lambda: steps.show(page, live),
        "Timeline": lambda: timeline.show(page),
        "Spend": lambda: spend.show(page),
        "Task and team": lambda: brief.show(page),
    }
    key, is_done = page.key("tab"), page.job.status == "done"
    is_reading = "step" in st.query_params
    if key not in st.session_state:
        st.session_state[key] = "Result" if is_done and not is_reading else "Steps"
    elif is_done and not st.session_state.get(f"{key} was done") and st.session_state[key] == "Steps":
        st.session_state[key] = "Result"
    st.session_state[f"{key} was done"] = is_done
    for tab, draw in zip(st.tabs(list(parts), key=key, on_change="rerun"), parts.values(), strict=True):
        if tab.open:
            with tab, explained():
                draw()
