"""The form that runs a saved team."""

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from autoagents_studio.core.actions.runs.runs import RunOptions
from autoagents_studio.core.text.strings import one_line
from autoagents_studio.core.views import Design, RunSpec, Upload

from .. import routes
from ..components.click_keys import once_per_click
from ..components.form import Form
from ..components.literal_text import literal
from ..session import actions, showing_errors
from . import batch_form

MAX_PLACES = 20


def show(team_id: str) -> None:
    title, team = actions().library.listed(team_id).title, actions().saved_team_runs.saved_team(team_id)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(literal(title), anchor=False)
        routes.link("design", "See its team and plan", id=team_id)
    st.caption(literal(one_line(team.task, 400)))
    once_tab, table_tab = st.tabs(["Once", "For each row of a table"], key=f"use {team_id}")
    with once_tab, st.container(border=True, width=760), showing_errors():
        _single_run_form(team_id, team)
    with table_tab, st.container(border=True), showing_errors():
        batch_form.show(team_id, title, team)


def _single_run_form(team_id: str, team: Design) -> None:
    form, using = Form("use", team_id), actions().saved_team_runs
    values = {
        one.name: form.line(
            literal(one.name), name=f"value {one.name}", placeholder=one.default, help=literal(one.description) or None
        )
        for one in team.parameters
    }
    task = None if team.parameters else st.text_area("Task", team.task, **form.bound("task", team.task))
    places, files = using.places(team), {}
    for item in places[:MAX_PLACES]:
        label = f"A file to replace {item.name} (optional)" if item.original else f"The file for {item.name}"
        if file := st.file_uploader(literal(label), key=f"use {team_id} {item.name}"):
            files[item.name] = _to_upload(file)
    saved = [item.name for item in team.material if item not in places]
    goes_through = any(
        step.for_each and "for_each" not in step.references() and not step.attachments for step in team.steps
    )
    label = "The documents to go through" if team.patterns or saved or goes_through else "More attachments"
    more = st.file_uploader(label, accept_multiple_files=True, key=f"use {team_id} more")
    kept = [item for item in places if item.original and item.name not in files]
    batch_form.show_attachments(
        "The run gets",
        [*(upload.name for upload in files.values()), *(file.name for file in more)],
        [item.name for item in kept if item.is_reference],
        [*(item.name for item in kept if not item.is_reference), *([] if more or files else saved)],
    )
    with st.container(horizontal=True):
        run = st.button("Run", type="primary", icon=":material/play_arrow:")
        preview = st.button("See the estimate and the plan first", type="tertiary")
    if run or preview:
        with st.spinner("Reading the attachments"):
            filled = {name: value for name, value in values.items() if value.strip()}
            design = using.prepared(team, task, filled, uploads := list(map(_to_upload, more)), files)
        if preview or actions().runs.too_long_to_write(design):  # the Design page explains it before any spending
            routes.go("design", id=actions().designs.create(design, "Took a saved team"))
        options = RunOptions(
            spec=RunSpec(person="present", warnings=using.warnings(team, design, [*uploads, *files.values()])),
            caps=actions().configuration.defaults().caps,
        )
        routes.go("run", id=once_per_click(actions().runs.start, design, options))


def _to_upload(file: UploadedFile) -> Upload:
    return Upload(file.name, file.getvalue())
