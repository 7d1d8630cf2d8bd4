"""A person's own tokens for the HTTP API."""

import streamlit as st

from ..form import Form
from ..session import actions, explained
from ..text import ago, literal

NEW = "new api token"


def tokens_section() -> None:
    tokens, form = actions().api_tokens, Form("api tokens")
    st.caption(
        "With a token, your own programs start runs at `/api/runs` on this address. "
        "They act as you, within your allowance. `/api/openapi.json` describes it all."
    )
    if new := st.session_state.get(NEW):
        with st.container(border=True):
            st.markdown("**Copy the token now.** It cannot be shown again.")
            st.code(new, language=None)
            st.button("I have copied it", on_click=st.session_state.pop, args=(NEW, None))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = form.line("A new token's name", placeholder="Such as the program that will use it")
        make = st.button("Make a token", type="primary")
    if make:
        with explained():
            st.session_state[NEW] = tokens.make(name)
            form.saved("The token is made.")
    for name, created in tokens.listed().items():
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            st.markdown(f"**{literal(name)}** :gray[· made {ago(created)}]", width="stretch")
            if st.button("Withdraw", key=f"withdraw {name}", icon=":material/delete:", type="tertiary"):
                tokens.withdraw(name)
                form.saved("The token is withdrawn.")
