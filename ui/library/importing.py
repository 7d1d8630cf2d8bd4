"""Bringing a design in from a team file, a workbook or CSV tables."""

import streamlit as st

from autoagents_studio.core.actions.designs import MAX_FILE_BYTES
from autoagents_studio.core.text import count, one_line
from autoagents_studio.core.views import Upload

from .. import routes
from ..session import actions, explained, notify
from ..text import literal


@st.dialog("Import", width="medium")
def import_dialog() -> None:
    files = st.file_uploader(
        "A team file (JSON or YAML), an Excel workbook, or the team and plan tables as CSV",
        accept_multiple_files=True,
        max_upload_size=MAX_FILE_BYTES // 10**6,
    )
    if not files:
        return
    with explained():
        design = actions().designs.read_files([Upload(file.name, file.getvalue()) for file in files])
        size = f"{count(len(design.agents), 'agent')} and {count(len(design.steps), 'step')}"
        task = f"The task: {one_line(design.task, 160)}" if design.task.strip() else "There is no task yet."
        st.success(literal(f"Found {size}. {task}"), icon=":material/check_circle:")
        with st.container(horizontal=True):
            as_design, as_team = st.button("Open as a design", type="primary"), st.button("Save as a team")
        if as_design:
            routes.go("design", id=actions().designs.create(design, f"Imported {one_line(files[0].name)}"))
        if as_team:
            actions().library.save_team(design, files[0].name.rpartition(".")[0].strip() or "Imported team")
            notify("The team is saved.")
            routes.go("library", shelf="Teams")
