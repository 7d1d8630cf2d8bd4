"""The sign-in page, shown until a visitor has signed in and been admitted."""

import streamlit as st

from autoagents_studio.core.access import Refused

from ..components.literal_text import literal
from ..server.app_state import access
from ..server.oidc import FAILURE_PARAMETER, Failure
from ..session import visitor
from .sign_out import is_signed_in, sign_out_button

FAILURES: dict[str, str] = {
    Failure.UNREACHABLE: (
        "This server could not reach your sign-in provider. Try again in a minute. If it recurs, ask an administrator "
        "to check `AUTOAGENTS_OIDC_ISSUER` and the server's log."
    ),
    Failure.DENIED: (
        "The sign-in was cancelled, or your provider does not let this account use the app. "
        "Sign in again, or ask an administrator for access."
    ),
    Failure.BAD_REQUEST: (
        "Your provider turned down this app's request. Try again. If it recurs, ask an administrator: "
        "the server's log has the provider's reason."
    ),
    Failure.EXPIRED: (
        "That sign-in was used already, or was begun in another browser or at another address. "
        "Sign in again here, with cookies allowed."
    ),
    Failure.UNCONFIRMED: (
        "This server could not confirm the sign-in with your provider. Try again. If it recurs, ask an administrator "
        "to check `AUTOAGENTS_OIDC_CLIENT_SECRET` and the server's log."
    ),
}


def is_let_in() -> bool:
    """Whether the visitor may use the app. If not, the page has shown them why."""
    if not access().signs_in:
        return True
    try:
        visitor()
    except Refused as refusal:
        _show(refusal)
        return False
    st.query_params.pop(FAILURE_PARAMETER, None)  # the Back button repeats a sign-in that has succeeded
    return True


def _show(refusal: Refused) -> None:
    with st.container(horizontal_alignment="center"), st.container(width=480, border=True):
        st.title("AutoAgents Studio")
        if failure := FAILURES.get(st.query_params.get(FAILURE_PARAMETER, "")):
            st.error(failure, icon=":material/error:")
        if is_signed_in():
            st.error(literal(str(refusal)), icon=":material/block:")
            with st.container(horizontal=True):
                st.button("Use another account", type="primary", icon=":material/login:", on_click=st.login)
                sign_out_button()
        else:
            st.markdown("Sign in to see your designs and runs, and those that are shared with you.")
            st.button("Sign in", type="primary", icon=":material/login:", on_click=st.login)
