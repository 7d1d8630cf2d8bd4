"""The Improve page: improve a team on the user's own cases."""

import streamlit as st

from autoagents_studio.ui.improve import improvement_form, improvement_view
from autoagents_studio.ui.session import showing_errors

with st.container(horizontal_alignment="center"), st.container(width=1100), showing_errors():
    if id_ := st.query_params.get("id"):
        improvement_view.show(id_)
    else:
        improvement_form.show(st.query_params.get("team", ""))
