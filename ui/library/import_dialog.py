"""The dialog that imports a design from a team file, a workbook or CSV tables."""

import streamlit as st

from autoagents_studio.core.actions.designs.imports import MAX_FILE_BYTES, ImportPreview
from autoagents_studio.core.text.strings import count, one_line
from autoagents_studio.core.views import Upload

from .. import routes
from ..components.literal_text import literal
from ..run.result_facts import show_warnings
from ..session import actions, showing_errors
from .listing import done

NEXT_TAB = "next tab of the library"
MAX_ERRORS = 8


@st.dialog("Import", width="medium")
def import_dialog() -> None:
    files = st.file_uploader(
        "A team file (JSON or YAML), an Excel workbook, or the team and plan tables as CSV",
        accept_multiple_files=True,
        max_upload_size=MAX_FILE_BYTES // 10**6,
    )
    if not files:
        return
    with showing_errors():
        imported = actions().imports.read([Upload(file.name, file.getvalue()) for file in files])
        design = imported.design
        size = f"{count(len(design.agents), 'agent')} and {count(len(design.steps), 'step')}"
        task = f"The task: {one_line(design.task, 160)}" if design.task.strip() else "There is no task yet."
        st.markdown(literal(f"Found {size}. {task}"))
        show_errors(imported)
        with st.container(horizontal=True):
            as_design, as_team = st.button("Open as a design", type="primary"), st.button("Save as a team")
        if as_design:
            # A second click can rerun the script before the page has changed, and must find the same design.
            opened, key = st.session_state.setdefault("opened imports", {}), tuple(file.file_id for file in files)
            if key not in opened:
                opened[key] = actions().designs.create(design, f"Imported {one_line(files[0].name)}")
            routes.go("design", id=opened[key])
        if as_team:
            id_ = actions().library.save_team(design, files[0].name.rpartition(".")[0].strip() or "Imported team")
            st.session_state[NEXT_TAB] = "Teams"
            done(f"The team is saved as '{actions().library.listed(id_).title}'.")


def show_errors(imported: ImportPreview) -> None:
    show_warnings(imported.warnings, "Check how the file was read")
    if errors := [str(error) for error in imported.errors]:
        more = [f"And {len(errors) - MAX_ERRORS:,} more."] if errors[MAX_ERRORS:] else []
        lines = "".join(f"\n- {literal(one_line(line, 400))}" for line in errors[:MAX_ERRORS] + more)
        title = "It cannot run yet. Correct the file, or import it and finish it on the Design page."
        st.warning(f"**{title}**\n{lines}", icon=":material/warning:")
