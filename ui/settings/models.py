"""The models in use, the form that changes them, and their profiles."""

import streamlit as st

from autoagents_studio.core.actions import amounts
from autoagents_studio.core.errors import BadInput
from autoagents_studio.core.views import Limits

from ..form import Form
from ..session import actions, explained, is_admin
from ..text import literal
from .connection import connection_form
from .in_use import in_use, warn_of_missing_key
from .profiles import profiles_section


def models_section() -> None:
    try:
        st.markdown(f":material/memory: {in_use(actions().configuration.endpoint())}")
        warn_of_missing_key()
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
    configuration, form = actions().configuration, Form("limits")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        typed = form.amount(
            "Most requests at once, by all runs together",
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
