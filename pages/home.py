"""The Home page."""

import streamlit as st

from autoagents_studio.ui.home.model_choice import model_choice
from autoagents_studio.ui.home.starting_points import examples, finished_runs, recent_work
from autoagents_studio.ui.home.task_form import sandbox_notice, task_form
from autoagents_studio.ui.library.rows import list_style

list_style()
with st.container(horizontal_alignment="center"), st.container(width=960, gap="medium"):
    with st.container(gap=None):
        st.title("AutoAgents Studio")
        st.markdown(
            ":gray[Describe a task, shape the team of agents that takes it on, and see what each step is told.]"
        )
    with st.container():
        with st.container():  # so that the form keeps its place, and its text, when these go
            finished_runs()
        task_form()
        model_choice()
        sandbox_notice()
    recent_work()
    examples()
