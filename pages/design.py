"""The Design page: edit the team and the plan, review the findings, approve the run."""

import streamlit as st

from autoagents_studio.ui.design import (
    approval,
    attachment_list,
    change_requests,
    drafting_progress,
    history,
    overview,
    parameter_forms,
    settings_form,
    team_and_plan,
    transfer,
)
from autoagents_studio.ui.design.editor import MAIN_TAB, current_editor

TABS = {
    MAIN_TAB: team_and_plan.show,
    "Attachments": attachment_list.show,
    "Settings": settings_form.show,
    "Reviews": history.show_reviews,
    "Versions": history.show_versions,
    "Runs": history.show_runs,
    "Reuse": parameter_forms.show,
    "Import and export": transfer.show,
}

editor = current_editor()
if editor is None:
    overview.show_empty_state()
    st.stop()

with st.container(gap="xsmall"):
    with st.container(horizontal=True, vertical_alignment="center"):
        overview.show_title(editor)
        forecast = approval.show_buttons(editor)
    approval.show_forecast(editor, forecast)
overview.show_error_and_conflict(editor)

left, right = st.columns([5, 3], gap="medium")
with right, st.container(key="beside"):
    with st.container():
        if editor.has_plan:
            change_requests.show(editor)
            drafting_progress.show(editor)
    overview.show_diagram(editor, forecast)
with left:
    for tab, show in zip(st.tabs(list(TABS), key=editor.key("tab"), on_change="rerun"), TABS.values(), strict=True):
        if tab.open:
            with tab:
                show(editor)
