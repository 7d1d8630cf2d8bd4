"""The script around every page: navigation, sign-in, notices, and preserving typed text."""

from pathlib import Path

import streamlit as st

from autoagents_studio.ui import routes
from autoagents_studio.ui.access import account_bar, sign_in
from autoagents_studio.ui.components import scripts, typed_text
from autoagents_studio.ui.components.click_keys import stamp_page
from autoagents_studio.ui.components.stored_fields import collect_edits
from autoagents_studio.ui.server.app_state import access
from autoagents_studio.ui.session import show_notices, showing_errors

HERE = Path(__file__).parent

st.set_page_config(page_icon=str(HERE / "logo.svg"), layout="wide")
st.logo(str(HERE / "logo.svg"), size="large")
st.html(HERE / "style.css")


@st.fragment
def show_page() -> None:
    """A fragment, because Streamlit queues a fragment's reruns with their clicks.

    It would interrupt a whole script for the browser's next message, and lose a click that it had not yet acted on.
    """
    page = st.navigation([routes.page(name) for name in routes.PAGES], position="top")
    st.set_page_config(page_title=f"{page.title} · AutoAgents Studio")
    with st.container(key="unseen equations"):
        scripts.component("components/equations.js")(key="equations")
    with showing_errors():
        if sign_in.is_let_in():
            collect_edits()
            with st.container(key="unseen"):
                routes.finish_navigation(page)
                typed_text.preserve(has_secrets=page.url_path == "settings" and st.query_params.get("section") == "MCP")
            typed_text.show_displaced()
            show_notices()
            if not (access().signs_in and account_bar.show(page.url_path)):
                page.run()
            stamp_page()


show_page()
