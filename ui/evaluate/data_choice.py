"""Widgets for choosing an experiment's data: the user's own cases, or a public data set to download."""

from dataclasses import replace

import streamlit as st

from autoagents_studio.core.actions.evaluations.eval_orders import EvalOrder
from autoagents_studio.core.views import CASES_EXAMPLE, Attachment, Experiment, File, Upload

from ..components.literal_text import literal
from ..session import actions, showing_errors

LIMIT_MB = 5
CASES_HELP = (
    "Each row has a **task**, or a column for each of the team's parameters. It is scored by **words** that the result "
    "must contain, by a **rubric**, or by a column for each of the last step's fields."
)


def with_own_cases(order: EvalOrder) -> EvalOrder:
    """Adds the user's cases to the order, from uploaded files and from cases saved from runs."""
    saved = actions().saved_cases
    if sizes := saved.collections():
        chosen = st.multiselect(
            "Cases that you saved from runs",
            list(sizes),
            format_func=lambda name: f"{name} ({sizes[name]:,})",
            key="saved cases",
            persist_state="session",
        )
        order = replace(order, saved_cases=[case for name in chosen for case in saved.cases(name).values()])
    files = _uploaded("Your cases, as CSV, xlsx or JSONL", "cases")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(CASES_HELP)
        st.download_button(
            "Example file",
            CASES_EXAMPLE,
            "cases.csv",
            "text/csv",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
    return replace(order, files=files, attachments=_attachments() if files else ())


def _attachments() -> list[Attachment]:
    """The uploader for attachments. Files are parsed once per selection, not on every rerun."""
    with st.expander("Attachments", icon=":material/attach_file:"):
        label = "A file is attached to the cases whose *attachments* column names it, or to all if none does."
        files = st.file_uploader(label, accept_multiple_files=True, key="eval attachments")
    chosen = [file.file_id for file in files]
    cached_ids, attachments = st.session_state.get("eval attached", (None, []))
    if cached_ids != chosen or not actions().attachments.are_stored(attachments):
        attachments = actions().eval_orders.attachments([Upload(file.name, file.getvalue()) for file in files])
        st.session_state["eval attached"] = chosen, attachments
    return list(attachments)


def public_data_files(experiment: Experiment) -> list[File]:
    names, orders = list(experiment.data_sets), actions().eval_orders
    name = names[0]
    if names[1:]:
        key = f"eval set {experiment.name}"
        name = st.segmented_control(
            "Data", names, default=name, required=True, format_func=experiment.data_set_titles.__getitem__, key=key
        )
    sources = experiment.data_sets[name]
    downloaded = orders.downloaded(sources)
    with st.expander("Use your own copy of the data", icon=":material/upload:"):
        uploaded = _uploaded(literal(", ".join(source.name for source in sources)), sources[-1].name)
    if uploaded or downloaded:
        return uploaded or downloaded
    repositories = " and ".join(dict.fromkeys(source.repository for source in sources))
    with st.container(horizontal=True, vertical_alignment="center"):
        wanted = st.button("Download the data", type="primary", icon=":material/download:")
        st.caption(literal(f"It is fetched once, from {repositories} on GitHub."))
    if wanted:
        with showing_errors(), st.spinner("Downloading"):
            orders.download(sources)
            st.rerun()
    return []


def _uploaded(label: str, key: str) -> list[File]:
    files = st.file_uploader(label, accept_multiple_files=True, key=f"eval files {key}", max_upload_size=LIMIT_MB)
    return [(file.name, file.getvalue()) for file in files]
