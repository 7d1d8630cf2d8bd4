"""The page that a visitor sees until they have signed in and are let in."""

import streamlit as st

from autoagents_studio.core.access import Refused

from ..server import access
from ..session import visitor
from ..text import literal


def is_let_in() -> bool:
    """Whether the visitor may use the app. If not, the page has shown them why."""
    if not access().signs_in:
        return True
    try:
        visitor()
    except Refused as refusal:
        _show(refusal)
        return False
    return True


def _show(refusal: Refused) -> None:
    with st.container(horizontal_alignment="center"), st.container(width=480, border=True):
        st.title("AutoAgents Studio")
        if st.user.get("is_logged_in"):
            st.error(literal(str(refusal)), icon=":material/block:")
            st.button("Sign out", icon=":material/logout:", on_click=st.logout)
        else:
            st.markdown("Sign in to see your designs and runs, and those that are shared with you.")
            st.button("Sign in", type="primary", icon=":material/login:", on_click=st.login)
