"""The Use page: run a saved team once, or for each row of a table."""

import streamlit as st

from autoagents_studio.ui import routes
from autoagents_studio.ui.use import batch_view, team_form

with st.container(horizontal_alignment="center"), st.container(width=1100):
    if batch_id := st.query_params.get("batch"):
        batch_view.show(batch_id)
    elif team_id := st.query_params.get("team"):
        team_form.show(team_id)
    else:
        st.header("Use a saved team", anchor=False)
        st.write("Run it once with new values, or once for each row of a table.")
        routes.link("library", "Choose one of your saved teams", shelf="Teams")
