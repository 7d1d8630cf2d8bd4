"""The Home page's model line. A first visit offers a choice of model, which the user may skip."""

import streamlit as st

from autoagents_studio.core.errors import BadInput
from autoagents_studio.core.views import Connection, Provider

from ..components.literal_text import literal
from ..session import actions, is_admin, showing_errors
from ..settings.connection_form import ABOUT_BUILT_IN, connection_form, in_use, warn_of_missing_key

LOCAL_MODELS = "local models"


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
    if is_admin() and connections.main.is_built_in:
        _offers(is_first_visit=False)
    warn_of_missing_key()
    _downloads()


def _first_visit() -> None:
    with st.container(border=True):
        st.markdown(":material/memory: **The built-in model does the work until you choose another**")
        st.caption(ABOUT_BUILT_IN)
        _downloads()
        _offers(is_first_visit=True)


def _offers(is_first_visit: bool) -> None:
    """One click for each way to a better model. Nothing is contacted before it."""
    configuration, tests = actions().configuration, actions().connection_tests
    line, outcome = st.container(horizontal=True), st.container()
    for provider in configuration.providers_with_keys():
        hint = literal(f"With the key in {provider.key_variable}, which is not used unless you say so.")
        if line.button(f"Use {provider.name}", icon=":material/key:", help=hint):
            with outcome, showing_errors():
                with st.spinner("Asking for its models"):
                    model = tests.connect_usual_model(provider)
                if model:
                    st.rerun()
                _choose(provider.name)
    if line.button("Look for Ollama or LM Studio", icon=":material/search:", help="On this computer only."):
        with outcome, st.spinner("Looking"):
            st.session_state[LOCAL_MODELS] = found = tests.local_models()
        if len(found) == 1:
            _connect_local(*found[0])
    if is_first_visit and line.button("Connect a provider", icon=":material/cable:"):
        _choose("OpenAI")
    if is_first_visit and line.button("Keep the built-in model", type="tertiary"):
        _connect(configuration.connection())
    with outcome:
        _local_models()


def _local_models() -> None:
    if (found := st.session_state.get(LOCAL_MODELS)) == []:
        st.caption("Neither answers with a model at its usual address. Start one, load a model, and look again.")
    with st.container(horizontal=True, gap="xsmall"):
        for provider, model in found or ():
            if st.button(literal(f"Use {model} in {provider.name}")):
                _connect_local(provider, model)


def _connect_local(provider: Provider, model: str) -> None:
    del st.session_state[LOCAL_MODELS]
    _connect(Connection(url=provider.url, model=model, prices=actions().configuration.connection().prices))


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
