"""Choosing and downloading a file, and what a step did to them."""

from collections.abc import Mapping
from functools import partial
from pathlib import PurePosixPath

import streamlit as st

from autoagents_studio.core.actions.inspection import StepDetail

from ..changes import show_text_diff
from ..session import actions
from .page import RunPage
from .previews import opening, preview, say_if_cut

DOCUMENTS = (".docx", ".pdf", ".pptx", ".xlsx", ".md")


def of_step(page: RunPage, detail: StepDetail, key: str) -> None:
    """What the step wrote comes first, then what it was handed."""
    before, written = detail.files_before, detail.result.written if detail.result else {}
    changed = {path: blob for path, blob in written.items() if blob != before.get(path)}
    notes = {path: "deleted" if not blob else "changed" if path in before else "new" for path, blob in changed.items()}
    notes |= {path: "from an earlier step" for path in before if path not in changed}
    if not notes:
        st.caption("This step has no files." if detail.result else "Files that it writes appear when it is done.")
        return
    path = _pick(page, {path: changed.get(path) or before[path] for path in notes}, notes, key)
    blob = changed.get(path) or before[path]
    data = actions().inspection.file(page.id, blob)
    if notes[path] == "changed":
        old, new = opening(actions().inspection.file(page.id, before[path])), opening(data)
        if old is not None and new is not None and st.toggle("Show what changed", True, key=f"{key} diff"):
            with st.container(border=True, key="run-file-diff"):
                show_text_diff(old, new)
            say_if_cut(data)
            return
    preview(page, path, blob, before | {path: blob for path, blob in written.items() if blob})


def browse(page: RunPage, files: Mapping[str, str], key: str, figures: tuple[str, ...] | None = None) -> None:
    """A document comes first, since the pictures show in the result already."""
    paths = sorted(files, key=lambda path: (not path.lower().endswith(DOCUMENTS), path))
    path = _pick(page, {path: files[path] for path in paths}, {}, key)
    preview(page, path, files[path], files, figures)


def _pick(page: RunPage, files: Mapping[str, str], notes: Mapping[str, str], key: str) -> str:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        path: str = st.selectbox(
            "File",
            list(files),
            format_func=lambda path: f"{path} ({notes[path]})" if path in notes else path,
            key=f"{key} file",
            label_visibility="collapsed",
        )
        read, name = partial(actions().inspection.file, page.id, files[path]), PurePosixPath(path).name
        st.download_button("Download file", read, name, key=f"{key} get", on_click="ignore", icon=":material/download:")
    return path
