"""The Design page: shape the team and the plan on the canvas, decide the findings, approve the run."""

import streamlit as st

from autoagents_studio.ui.design import (
    approval,
    attachment_list,
    design_canvas,
    history,
    overview,
    parameter_forms,
    reviews,
    settings_form,
    side_panel,
    step_tries,
    transfer,
)
from autoagents_studio.ui.design.editor import Editor, current_editor

TABS = {
    "Tables": [design_canvas.show_tables],
    "Attachments": [attachment_list.show],
    "Settings": [settings_form.show],
    "History": [history.show],
    "Reuse and export": [parameter_forms.show, transfer.show],
}


def show(editor: Editor) -> None:
    with st.container(gap="xxsmall"):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            overview.show_title(editor)
            with st.container(horizontal=True, width="content", gap="xsmall"):
                reviews.show_next_action(editor)
                forecast = approval.show_buttons(editor)
        approval.show_forecast(editor, forecast)
    overview.show_error_and_conflict(editor)

    plan, panel = st.columns([2, 1])
    with plan, st.container(key="stage", gap="xsmall"):
        design_canvas.show(editor, forecast)
        if progress := step_tries.latest_try(editor):
            with st.container(key="tries", border=True):
                step_tries.show(editor, progress)
    with panel, st.container(key="panel", border=True):
        side_panel.show(editor)

    for tab, parts in zip(st.tabs(list(TABS), key=editor.key("tab"), on_change="rerun"), TABS.values(), strict=True):
        for part in parts if tab.open else ():
            with tab:
                part(editor)


if editor := current_editor():
    show(editor)
else:
    overview.show_empty_state()
