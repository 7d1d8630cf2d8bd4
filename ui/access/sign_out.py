"""Signs out all tabs of a browser. Streamlit reads the identity only when a tab connects.

So each browser gets an id cookie at sign-in, and this process remembers the ids that signed out. Memory is enough:
after a restart every tab reconnects, without the identity cookie that signing out deleted.
"""

from secrets import token_urlsafe

import streamlit as st

BROWSER_COOKIE = "autoagents_browser"

_signed_out: set[str] = set()


def browser_id(sent: str | None) -> str:
    """The id for a new sign-in. Reuses a valid one, so that tabs that signed in separately sign out together."""
    return sent if sent and sent not in _signed_out else token_urlsafe()


def is_signed_in() -> bool:
    return bool(st.user.get("is_logged_in")) and st.context.cookies.get(BROWSER_COOKIE) not in _signed_out


def sign_out_button() -> None:
    st.button("Sign out", icon=":material/logout:", on_click=_sign_out)


def _sign_out() -> None:
    if browser := st.context.cookies.get(BROWSER_COOKIE):
        _signed_out.add(browser)
    st.logout()
