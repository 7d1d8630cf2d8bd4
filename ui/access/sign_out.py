"""Signing out every tab of a browser. Streamlit reads who is signed in only when a tab connects.

So the browser carries an id from its sign-in, and this process remembers the ids that signed out. That is enough, since
after a restart every tab connects anew, without the cookie that signing out deleted.
"""

from secrets import token_urlsafe

import streamlit as st

BROWSER_COOKIE = "autoagents_browser"

_signed_out: set[str] = set()


def browser_id(sent: str | None) -> str:
    """For a sign-in that begins. It keeps the id, so that tabs that signed in one by one still sign out together."""
    return sent if sent and sent not in _signed_out else token_urlsafe()


def is_signed_in() -> bool:
    return bool(st.user.get("is_logged_in")) and st.context.cookies.get(BROWSER_COOKIE) not in _signed_out


def sign_out_button() -> None:
    st.button("Sign out", icon=":material/logout:", on_click=_sign_out)


def _sign_out() -> None:
    if browser := st.context.cookies.get(BROWSER_COOKIE):
        _signed_out.add(browser)
    st.logout()
