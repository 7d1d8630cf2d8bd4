"""The bar above every page when sign-in is on: the user's account, and sharing of the open design or run."""

from urllib.parse import urlencode

import streamlit as st

from autoagents_studio.core.access import typed_addresses
from autoagents_studio.core.errors import NotFound
from autoagents_studio.core.text.strings import money
from autoagents_studio.core.views import EVERYONE, Shareable

from .. import routes
from ..components.form import Form
from ..components.literal_text import literal
from ..server.app_state import access
from ..session import actions, showing_errors
from . import shared_view
from .sign_out import is_signed_in, sign_out_button

SHAREABLE: dict[str, Shareable] = {"design": "design", "run": "run"}
SIGN_OUT_SECONDS = 3
READERS_LABEL = "Who may read it"


def show(page: str) -> bool:
    """Draws the bar. Returns True if the URL names another user's shared item, which is shown instead of the page."""
    kind = SHAREABLE.get(page)
    id_ = routes.current_id(kind) if kind else None
    _show_bar(kind, id_)
    shared = actions().sharing.with_me(kind, id_) if kind and id_ else []
    for item in shared:
        shared_view.show(item)
    return bool(shared)


def _show_bar(kind: Shareable | None, id_: str | None) -> None:
    if not st.session_state.get("arrived"):
        actions().accounts.arrive()
        st.session_state["arrived"] = True
    with st.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center"):
        if kind and id_:
            _sharing(kind, id_)
        _account()


def _account() -> None:
    account = actions().accounts.mine()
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
    """Polls for a sign-out in another tab, so that an idle tab stops showing the user's work."""
    if not is_signed_in():
        st.rerun()


def share_button(kind: Shareable, id_: str, readers: list[str]) -> None:
    if st.button("Shared" if readers else "Share", icon=":material/group:", type="tertiary"):
        _share_dialog(kind, id_)


@st.dialog("Share read-only", on_dismiss="rerun")
def _share_dialog(kind: Shareable, id_: str) -> None:
    """The sharing dialog. It stays open after saving, so that the link can be copied."""
    sharing, form = actions().sharing, Form(f"share {id_}")
    with showing_errors():
        readers = sharing.readers(kind, id_)
        typed = _addresses(form, [reader for reader in readers if reader != EVERYONE])
        is_open = EVERYONE in readers
        everyone = st.checkbox("Everyone who can sign in", is_open, **form.bound("everyone", is_open))
        what = "its attachments" if kind == "design" else "its attachments, its files, and every prompt and reply"
        st.caption(f"They can read and copy this {kind}, with {what}. They cannot change it.")
        if st.button("Save", type="primary"):
            with showing_errors():
                access().refuse_non_members(named := typed_addresses(typed))
                sharing.share(kind, id_, [*named, *([EVERYONE] if everyone else [])])
        _link(kind, id_, sharing.readers(kind, id_))


def _addresses(form: Form, named: list[str]) -> str:
    saved = ", ".join(named)
    field = form.bound(READERS_LABEL, saved)
    typed: str = st.text_area(
        READERS_LABEL, saved, height=68, placeholder="Email addresses, with commas between them", **field
    )

    def add() -> None:
        listed = [*typed_addresses(st.session_state[field["key"]]), st.session_state["known person"]]
        st.session_state[field["key"]] = ", ".join(dict.fromkeys(listed))

    if others := actions().accounts.others():
        st.menu_button(
            "Add someone", others, format_func=literal, icon=":material/person_add:", key="known person", on_click=add
        )
    return typed


def _link(kind: Shareable, id_: str, readers: list[str]) -> None:
    who = "everyone who can sign in" if EVERYONE in readers else ", ".join(readers)
    if readers:
        st.success(literal(f"Shared with {who}. Send them this link, or they find it in their Library."))
    else:
        st.caption("This link opens only for you, until you name someone and save.")
    st.code(f"{access().public_url.rstrip('/')}/{kind}?{urlencode({'id': id_})}", language=None, wrap_lines=True)
