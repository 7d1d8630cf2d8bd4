"""The line above every page on a server with sign-in: who is signed in, and sharing what is open."""

import streamlit as st

from autoagents_studio.core.errors import BadInput
from autoagents_studio.core.text import money
from autoagents_studio.core.views import EVERYONE, Shareable

from ..server import access
from ..session import actions, explained, notify
from ..text import literal


def show(kind: Shareable | None, id_: str | None) -> None:
    if not st.session_state.get("arrived"):
        actions().people.arrive()
        st.session_state["arrived"] = True
    with st.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center"):
        if kind and id_:
            _share_button(kind, id_)
        _account()


def _account() -> None:
    account = actions().people.mine()
    tokens = f"{account.tokens:,}" + ("" if account.caps.tokens is None else f" of {account.caps.tokens:,}")
    cost = money(account.cost) + ("" if account.caps.cost is None else f" of {money(account.caps.cost)}")
    shows_cost = account.cost or account.caps.cost is not None
    with st.popover(literal(account.name), icon=":material/person:", type="tertiary"):
        st.caption(literal(f"This month: {tokens} tokens{f', {cost}' if shows_cost else ''}."))
        st.button("Sign out", icon=":material/logout:", on_click=st.logout)


def _share_button(kind: Shareable, id_: str) -> None:
    try:
        readers = actions().sharing.readers(kind, id_)
    except BadInput:  # it is not theirs to share, and the page says so
        return
    if st.button("Shared" if readers else "Share", icon=":material/group:", type="tertiary"):
        _share(kind, id_, readers)


@st.dialog("Share to read")
def _share(kind: Shareable, id_: str, readers: list[str]) -> None:
    named = [reader for reader in readers if reader != EVERYONE]
    chosen = st.multiselect(
        "Who may read it",
        sorted({*named, *actions().people.others()}),
        named,
        accept_new_options=True,
        placeholder="Choose or type email addresses",
    )
    everyone = st.checkbox("Everyone who can sign in", EVERYONE in readers)
    what = "its attachments" if kind == "design" else "its attachments, its files, and every prompt and reply"
    st.caption(f"They can read and copy this {kind}, with {what}. They cannot change it.")
    if st.button("Save", type="primary"):
        with explained():
            if barred := [name for name in chosen if not access().admits(name.strip().lower())]:
                raise BadInput(f"{barred[0]} cannot sign in here. Check the address, or ask an administrator.")
            actions().sharing.share(kind, id_, [*chosen, *([EVERYONE] if everyone else [])])
            notify("Shared. They find it in their Library." if chosen or everyone else "Only you can read it.")
            st.rerun()
