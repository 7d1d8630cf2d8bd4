"""The line above every page on a server with sign-in: who is signed in, and sharing what is open."""

import streamlit as st

from autoagents_studio.core.errors import NotFound
from autoagents_studio.core.text import money
from autoagents_studio.core.views import Shareable

from ..session import actions
from ..text import literal
from .share import share_button
from .sign_out import is_signed_in, sign_out_button

SIGN_OUT_SECONDS = 3


def show(kind: Shareable | None, id_: str | None) -> None:
    if not st.session_state.get("arrived"):
        actions().people.arrive()
        st.session_state["arrived"] = True
    with st.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center"):
        if kind and id_:
            _sharing(kind, id_)
        _account()


def _account() -> None:
    account = actions().people.mine()
    tokens = f"{account.tokens:,}" + ("" if account.caps.tokens is None else f" of {account.caps.tokens:,}")
    cost = money(account.cost) + ("" if account.caps.cost is None else f" of {money(account.caps.cost)}")
    shows_cost = account.cost or account.caps.cost is not None
    with st.popover(literal(account.name), icon=":material/person:", type="tertiary"):
        st.caption(literal(f"This month: {tokens} tokens{f', and a known cost of {cost}' if shows_cost else ''}."))
        sign_out_button()
        _follow_sign_out()


def _sharing(kind: Shareable, id_: str) -> None:
    try:
        share_button(kind, id_, actions().sharing.readers(kind, id_))
    except NotFound:
        if not actions().sharing.with_me(kind, id_):
            st.caption("Did someone send you this link? Ask them to share it with you.", width="content")


@st.fragment(run_every=SIGN_OUT_SECONDS)
def _follow_sign_out() -> None:
    """A tab that nobody touches must not go on showing the work."""
    if not is_signed_in():
        st.rerun()
