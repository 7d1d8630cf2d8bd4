"""The Home page's model line. A first visit offers a choice of model, which the user may skip."""

import streamlit as st

from autoagents_studio.core.errors import BadInput
from autoagents_studio.core.views import OPENAI_URL, Connection

from ..components.literal_text import literal
from ..session import actions, is_admin, showing_errors
from ..settings.connection_form import ABOUT_BUILT_IN, connection_form, in_use, warn_of_missing_key


def model_choice() -> None:
    configuration = actions().configuration
    try:
        connections = configuration.connections()
    except BadInput as error:
        st.warning(literal(str(error)), icon=":material/warning:")
        if is_admin() and st.button("Choose a model"):
            _choose()
        return
    if is_admin() and not configuration.is_chosen():
        _first_visit()
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f":material/memory: {in_use(connections)}", width="content")
        if is_admin() and st.button(
            "Connect a better one" if connections.main.is_built_in else "Change",
            type="tertiary",
            icon=":material/tune:",
        ):
            _choose()
    warn_of_missing_key()
    _downloads()


def _first_visit() -> None:
    configuration = actions().configuration
    with st.container(border=True):
        st.markdown(":material/memory: **The built-in model does the work until you choose another**")
        st.caption(ABOUT_BUILT_IN)
        _downloads()
        with st.container(horizontal=True):
            if configuration.key_source(OPENAI_URL) == "environment" and st.button(
                "Use OpenAI with the key in your environment", help="OPENAI\\_API\\_KEY is not used unless you say so."
            ):
                _choose("OpenAI")
            if st.button("Connect a provider", icon=":material/cable:"):
                _choose("OpenAI")
            if st.button("Keep the built-in model", type="tertiary"):
                _connect(configuration.connection())


def _downloads() -> None:
    """Shows what the next run would download, or else offers a better built-in model."""
    configuration = actions().configuration
    if download := configuration.next_download():
        st.caption(f":material/download: {literal(download.notice)}")
    elif is_admin() and (better := configuration.better_built_in()):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(literal(f"There is a better built-in model. {better.notice}"), width="stretch")
            if st.button(f"Use {better.model}", icon=":material/upgrade:"):
                _connect(configuration.connection().but(built_in=better.model))


def _connect(connection: Connection) -> None:
    with showing_errors():
        actions().configuration.connect(connection)
        st.rerun()


@st.dialog("Choose a model", width="medium")
def _choose(provider: str = "") -> None:
    """A dialog, because leaving the page would drop the attachments."""
    connection_form(provider)
