"""Previews and downloads of files, and what a step did to them."""

import base64
from collections.abc import Mapping
from functools import partial
from pathlib import PurePosixPath

import streamlit as st
from PIL.Image import DecompressionBombError

from autoagents_studio.core.actions.inspection import StepDetail
from autoagents_studio.core.text import count, decode

from ..changes import show_text_diff
from ..exchanges import verbatim
from ..session import actions
from ..text import prose
from .page import RunPage

PREVIEW_BYTES = 100_000
PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
LANGUAGES = {".py": "python", ".js": "javascript", ".yml": "yaml", ".sh": "bash"} | {
    f".{name}": name for name in ("json", "yaml", "toml", "html", "css", "sql", "xml")
}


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
    data = actions().inspection.file(page.id, changed.get(path) or before[path])
    if notes[path] == "changed":
        old, new = _text(actions().inspection.file(page.id, before[path])), _text(data)
        if old is not None and new is not None and st.toggle("Show what changed", True, key=f"{key} diff"):
            with st.container(border=True, key="run-file-diff"):
                show_text_diff(old, new)
            _say_if_cut(data)
            return
    preview(path, data)


def browse(page: RunPage, files: Mapping[str, str], key: str) -> None:
    path = _pick(page, dict(sorted(files.items())), {}, key)
    preview(path, actions().inspection.file(page.id, files[path]))


def preview(path: str, data: bytes) -> None:
    ending = PurePosixPath(path).suffix.lower()
    if ending in PICTURES:
        try:
            st.image(data)
        except (OSError, ValueError, SyntaxError, DecompressionBombError):
            st.caption("This picture is broken or too large to show. You can still download it.")
    elif ending == ".svg":  # as an image, it can neither run a script nor fetch anything
        st.image(f"data:image/svg+xml;base64,{base64.b64encode(data).decode()}")
    elif (text := _text(data)) is None or ending == ".pdf":
        st.caption(f"There is no preview for this kind of file ({count(len(data), 'byte')}). Download it to open it.")
    else:
        if ending == ".md":
            with st.container(border=True):
                prose(text)
        else:
            verbatim(text, language=LANGUAGES.get(ending))
        _say_if_cut(data)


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


def _text(data: bytes) -> str | None:
    """The opening of a text file, in whole lines if it is cut. None for any other kind."""
    opening = data if len(data) <= PREVIEW_BYTES else data[:PREVIEW_BYTES].rsplit(b"\n", 1)[0]
    text = decode(opening)
    return None if "\0" in text else text


def _say_if_cut(data: bytes) -> None:
    if len(data) > PREVIEW_BYTES:
        st.caption(f"This is only the opening of {count(len(data), 'byte')}. Download the file for the rest.")
