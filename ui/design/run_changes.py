"""What was changed inside the design's last run, so that the next run does not drop it unseen."""

import streamlit as st

from autoagents_studio.core.text import count

from .. import routes
from ..changes import show_changes
from ..session import actions
from .editor import Editor


def show(editor: Editor) -> None:
    runs = actions().runs
    run_id = runs.earlier_run(editor.id)
    if not run_id:
        return
    changes = actions().designs.differences(editor.design, runs.with_changes_of(run_id, editor.design))
    if not changes:
        return
    take_over = editor.callback(editor.edit, lambda design: runs.with_changes_of(run_id, design))
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        lacking = f"The last run has {count(len(changes), 'change')} of plan that this design lacks."
        st.markdown(f":orange[:material/call_split:] {lacking}", width="stretch")
        with st.popover("Show", type="tertiary"):
            show_changes(changes)
        routes.link("run", "Open the run", id=run_id)
        st.button("Take over", on_click=take_over)
