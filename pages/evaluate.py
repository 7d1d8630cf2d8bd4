"""The Evaluate page: starting an experiment, and reading one's results."""

import streamlit as st

from autoagents_studio.ui import routes
from autoagents_studio.ui.evaluate import earlier, evaluation, order
from autoagents_studio.ui.session import actions, explained

with st.container(horizontal_alignment="center"), st.container(width=1100):
    if eval_id := routes.addressed("evaluate"):
        evaluation.show(eval_id)
    else:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.title("Evaluate")
            routes.link("improve", "Improve a team")
        st.caption("Find out whether teams help on your model, and on your tasks.")
        with st.container(border=True), explained():
            order.show()
        earlier.show_jobs("Your evaluations", "evaluate", actions().evaluations.listed(limit=None)[0])
