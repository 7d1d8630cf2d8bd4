"""The current visitor's identity and actions, and the display of errors and notices."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from autoagents_studio.core.access import Refused, Visitor
from autoagents_studio.core.actions.actions import Actions
from autoagents_studio.core.errors import StudioError

from .access.sign_out import is_signed_in
from .components.literal_text import literal
from .server.app_state import access, studio


def actions() -> Actions:
    if not access().signs_in:
        return studio().actions()
    if not is_signed_in():
        st.rerun()  # another tab signed out, and dialogs and callbacks skip the check in app_shell.py
    person = visitor()
    return studio().actions(person.email, person.is_admin)


def visitor() -> Visitor:
    if not is_signed_in():
        raise Refused("You are not signed in. Reload the page.")
    return access().visitor(st.user.to_dict())


def is_admin() -> bool:
    return not access().signs_in or visitor().is_admin


@contextmanager
def showing_errors() -> Iterator[None]:
    """Catches a `StudioError` in the block, and shows its message in place."""
    try:
        yield
    except StudioError as error:
        st.error(literal(str(error)), icon=":material/error:")


def notify(text: str) -> None:
    """A toast that survives a rerun or a change of page."""
    st.session_state.setdefault("notices", []).append(text)


def show_notices() -> None:
    for text in st.session_state.pop("notices", ()):
        st.toast(literal(text))
