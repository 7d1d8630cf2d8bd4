"""The Run page: watch a run, open its steps, steer them, and take the result away."""

import streamlit as st

from autoagents_studio.ui import routes
from autoagents_studio.ui.run import header, notices, questions, tabs
from autoagents_studio.ui.run.live import Live
from autoagents_studio.ui.run.recent import show_recent
from autoagents_studio.ui.run.scene import find_scene

scene = find_scene(routes.addressed("run"))
if scene is None:
    show_recent()
else:
    live = Live(scene.view)
    header.show(scene, live)
    # What comes and goes has one place, so that nothing below is drawn anew and loses what is being typed.
    with st.container(key="run-notices"):
        questions.show(scene)
        notices.show(scene, live)
    tabs.show(scene, live)
    live.start()
