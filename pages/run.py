"""The Run page: watch a run, open its steps, steer them, and take the result away."""

import streamlit as st

from autoagents_studio.ui import routes
from autoagents_studio.ui.run import header, notices, questions, tabs
from autoagents_studio.ui.run.live import Live
from autoagents_studio.ui.run.page import find_run_page
from autoagents_studio.ui.run.recent import show_recent

page = find_run_page(routes.addressed("run"))
if page is None:
    show_recent()
else:
    live = Live(page.view)
    header.show(page, live)
    # Notices come and go inside one container. Otherwise the widgets below would move, and lose what is being typed.
    with st.container(key="run-notices"):
        questions.show(page)
        notices.show(page, live)
    tabs.show(page, live)
    live.start()
