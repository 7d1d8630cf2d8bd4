"""The models in use, the connections that serve them, and their profiles."""

import streamlit as st

from autoagents_studio.core.actions import amounts
from autoagents_studio.core.errors import BadInput
from autoagents_studio.core.views import MAIN, Limits

from ..form import Form
from ..session import actions, explained, is_admin
from ..text import literal
from .connection import connection_form
from .in_use import in_use, warn_of_missing_key
from .profiles import profiles_section
from .roles import roles_section

ADD = ":material/add: Add another"


def models_section() -> None:
    connections = None
    try:
        connections = actions().configuration.connections()
        st.markdown(f":material/memory: {in_use(connections)}")
        warn_of_missing_key()
    except BadInput as error:
        st.warning(literal(str(error)), icon=":material/warning:")
    if is_admin():
        _connections()
        if connections:
            roles_section(connections)
    else:
        st.caption("Only an administrator can change models, tools and limits.")
    if connections:
        profiles_section(actions().profiles.in_use())
    if is_admin():
        _limit()


def _connections() -> None:
    names = actions().configuration.names()
    form = Form("connections", str(names))
    with st.container(border=True):
        name = st.segmented_control(
            "Connection",
            [*names, ADD],
            default=MAIN,
            required=True,
            format_func=lambda name: name if name == ADD else literal(name),
            **form.bound("shown", MAIN),
        )
        if name == ADD:
            connection_form("Ollama", name=None)
        else:
            connection_form(name=name)
        if name not in (MAIN, ADD) and st.button("Remove this connection", icon=":material/delete:", type="tertiary"):
            with explained():
                actions().configuration.remove_connection(name)
                form.saved("The connection is removed.")


def _limit() -> None:
    configuration, form = actions().configuration, Form("limits")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        typed = form.amount(
            "Most requests at once to an endpoint, by all runs",
            configuration.calls_at_once(),
            placeholder="No limit",
            help="Runs share it evenly, so a big one does not hold up a small one. "
            "It applies to those that start next.",
            width=360,
        )
        save = st.button("Save the limit")
    if save:
        with explained():
            configuration.set_calls_at_once(limit := amounts.for_field(Limits, "calls_at_once", typed))
            form.saved("The limit is saved." if limit else "There is no limit now.")
