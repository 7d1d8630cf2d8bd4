"""Choosing an experiment's data: the person's own files, or a download that they ask for."""

import streamlit as st

from autoagents_studio.core.views import CASES_EXAMPLE, Experiment, File

from ..session import actions, explained
from ..text import literal

LIMIT_MB = 5


def own_cases() -> list[File]:
    files = _uploaded("Your cases, as CSV, xlsx or JSONL", "cases")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Each row has a **task**, and **words** that the result must hold or a **rubric** to grade it by.")
        st.download_button(
            "Example file",
            CASES_EXAMPLE,
            "cases.csv",
            "text/csv",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
    return files


def public(experiment: Experiment) -> list[File]:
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
        with explained(), st.spinner("Downloading"):
            orders.download(sources)
            st.rerun()
    return []


def _uploaded(label: str, key: str) -> list[File]:
    files = st.file_uploader(label, accept_multiple_files=True, key=f"eval files {key}", max_upload_size=LIMIT_MB)
    return [(file.name, file.getvalue()) for file in files]
