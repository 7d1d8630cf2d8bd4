"""The Evaluate page: starting an experiment, and reading one's results."""

import streamlit as st

from autoagents_studio.ui import routes
from autoagents_studio.ui.components import parent_job_controls
from autoagents_studio.ui.evaluate import evaluation_form, evaluation_view
from autoagents_studio.ui.session import actions, showing_errors

with st.container(horizontal_alignment="center"), st.container(width=1100):
    if eval_id := routes.current_id("evaluate"):
        evaluation_view.show(eval_id)
    else:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.title("Evaluate")
            routes.link("improve", "Improve a team")
        st.caption("Find out whether teams help on your model, and on your tasks.")
        with st.container(border=True), showing_errors():
            evaluation_form.show()
        parent_job_controls.show_jobs("Your evaluations", "evaluate", actions().evaluations.listed(limit=None)[0])
