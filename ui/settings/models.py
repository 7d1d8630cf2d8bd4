"""The models in use, the form that changes them, and their profiles."""

import streamlit as st

from autoagents_studio.core.errors import BadInput

from ..session import actions, is_admin
from ..text import literal
from .connection import connection_form
from .in_use import in_use
from .profiles import profiles_section


def models_section() -> None:
    try:
        st.markdown(f":material/memory: {in_use(actions().configuration.endpoint())}")
        profiles = actions().profiles.in_use()
    except BadInput as error:
        st.warning(literal(str(error)), icon=":material/warning:")
        profiles = []
    if is_admin():
        with st.container(border=True):
            connection_form()
    else:
        st.caption("Only an administrator can change models, tools and limits.")
    if profiles:
        profiles_section(profiles)
    if is_admin():
        _limit()


def _limit() -> None:
    configuration = actions().configuration
    st.number_input(
        "Most requests at once, by all runs together",
        1,
        10_000,
        configuration.calls_at_once(),
        key="calls at once",
        on_change=lambda: configuration.set_calls_at_once(st.session_state["calls at once"]),
        placeholder="No limit",
        help="Runs share it evenly, so a big one does not hold up a small one. It applies to those that start next.",
        width=360,
    )
