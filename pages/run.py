"""The Run page: watch a run, open its steps, steer them, and download the result."""

import streamlit as st

from autoagents_studio.ui import routes
from autoagents_studio.ui.run import header, pending_questions, result, run_tabs, steps, stopped_run
from autoagents_studio.ui.run.run_page import Live, find_run_page

page = find_run_page(routes.current_id("run"))
if page is None:
    header.show_recent()
else:
    steps.take_selection(page)
    live = Live(page.view)
    header.show(page, live)
    # One container for all notices, or the widgets below would move and lose typed text when a notice appears.
    with st.container(key="run-notices"):
        pending_questions.show(page)
        stopped_run.show(page, live)
    run_tabs.show(page, live)
    result.open_citations(page)
    live.start()
