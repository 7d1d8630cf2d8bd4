"""What a new design and a new run start with."""

import streamlit as st

from autoagents_studio.core.actions.configuration import Defaults
from autoagents_studio.core.views import Settings

from ..budget import caps_input
from ..session import actions, notify
from .effort import EFFORTS, effort_input
from .numbers import setting_input

# Settings that an effort presets are not offered: a default for one would undo the effort chosen on the Home page.
LIMITS = {
    "parallel": "Lower it if your provider limits requests.",
    "output_tokens": "Raise it for long texts, and for models that think before they answer.",
    "memory_tokens": "How much of the earlier steps' work a step may be told.",
    "tool_turns": "How often an agent may use tools before it must answer.",
}


def defaults_section() -> None:
    configuration = actions().configuration
    defaults = configuration.defaults()
    st.subheader("New designs")
    with st.container(border=True):
        effort = effort_input(defaults.settings.effort, f"default effort {defaults.settings.effort}")
        st.caption(EFFORTS[effort])
        with st.container(horizontal=True):
            limits = {name: _limit(defaults.settings, name) for name in LIMITS}
    st.subheader("New runs")
    with st.container(border=True):
        caps = caps_input(defaults.caps, "default caps")
        st.caption("A run pauses at a cap, and goes on when you raise it. Nothing is repeated.")
    if st.button("Save", type="primary"):
        configuration.set_defaults(Defaults(settings=Settings().overridden({"effort": effort, **limits}), caps=caps))
        notify("The defaults are saved.")
        st.rerun()


def _limit(settings: Settings, name: str) -> int | None:
    return setting_input(settings, name, LIMITS[name], key=f"default {name} {getattr(settings, name)}")
