"""The model in use, above the form that changes it."""

import streamlit as st

from autoagents_studio.core.errors import BadInput

from ..session import actions
from ..text import literal
from .connection import connection_form
from .in_use import in_use


def models_section() -> None:
    try:
        st.markdown(f":material/memory: {in_use(actions().configuration.endpoint())}")
    except BadInput as error:
        st.warning(literal(str(error)), icon=":material/warning:")
    with st.container(border=True):
        connection_form()
