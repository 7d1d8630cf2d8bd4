"""Letting others read the design or the run that is open."""

from urllib.parse import urlencode

import streamlit as st

from autoagents_studio.core.access import typed_addresses
from autoagents_studio.core.views import EVERYONE, Shareable

from ..form import Form
from ..server import access
from ..session import actions, explained
from ..text import literal

WHO = "Who may read it"


def share_button(kind: Shareable, id_: str, readers: list[str]) -> None:
    if st.button("Shared" if readers else "Share", icon=":material/group:", type="tertiary"):
        _share(kind, id_)


@st.dialog("Share to read", on_dismiss="rerun")
def _share(kind: Shareable, id_: str) -> None:
    """It stays open after a save, for the link to be copied."""
    sharing, form = actions().sharing, Form(f"share {id_}")
    with explained():
        readers = sharing.readers(kind, id_)
        typed = _addresses(form, [reader for reader in readers if reader != EVERYONE])
        is_open = EVERYONE in readers
        everyone = st.checkbox("Everyone who can sign in", is_open, **form.bound("everyone", is_open))
        what = "its attachments" if kind == "design" else "its attachments, its files, and every prompt and reply"
        st.caption(f"They can read and copy this {kind}, with {what}. They cannot change it.")
        if st.button("Save", type="primary"):
            with explained():
                access().refuse_strangers(named := typed_addresses(typed))
                sharing.share(kind, id_, [*named, *([EVERYONE] if everyone else [])])
        _link(kind, id_, sharing.readers(kind, id_))


def _addresses(form: Form, named: list[str]) -> str:
    saved = ", ".join(named)
    field = form.bound(WHO, saved)
    typed: str = st.text_area(WHO, saved, height=68, placeholder="Email addresses, with commas between them", **field)

    def add() -> None:
        listed = [*typed_addresses(st.session_state[field["key"]]), st.session_state["known person"]]
        st.session_state[field["key"]] = ", ".join(dict.fromkeys(listed))

    if others := actions().people.others():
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
