"""File picker, previews and diffs for a run's files."""

import base64
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import PurePosixPath

import streamlit as st
from PIL.Image import DecompressionBombError

from autoagents_studio.core.actions.runs.inspection import StepDetail
from autoagents_studio.core.text.strings import count, decode, one_line
from autoagents_studio.core.views import PAGED, WORKBOOKS

from ..components.call_log import verbatim
from ..components.changes import show_text_diff
from ..components.literal_text import literal, prose
from ..session import actions, showing_errors
from .run_page import RunPage

DOCUMENTS = (".docx", ".pdf", ".pptx", ".xlsx", ".md")
PREVIEW_BYTES = 100_000
MAX_ROWS = 1000
PAGE_WIDTH = 720
MAX_SHEETS = 20
PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
PREVIEWED_DOCUMENTS = (".docx", ".odt", ".pptx")
LANGUAGES = {".py": "python", ".js": "javascript", ".yml": "yaml", ".sh": "bash"} | {
    f".{name}": name for name in ("json", "yaml", "toml", "html", "css", "sql", "xml")
}


def show_step_files(page: RunPage, detail: StepDetail, key: str) -> None:
    """Browse a step's files: first those that it wrote, then those that it received."""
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
        old, new = _preview_text(actions().inspection.file(page.id, before[path])), _preview_text(data)
        if old is not None and new is not None and st.toggle("Show what changed", True, key=f"{key} diff"):
            with st.container(border=True, key="run-file-diff"):
                show_text_diff(old, new)
            _note_truncation(data)
            return
    preview(page, path, blob, before | {path: blob for path, blob in written.items() if blob})


def show_deliverable(page: RunPage, path: str, files: Mapping[str, str], figures: tuple[str, ...] | None) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f":material/description: **{literal(path)}**", width="stretch")
        read, name = partial(actions().inspection.file, page.id, files[path]), PurePosixPath(path).name
        label = literal(f"Download {one_line(name, 30)}")
        st.download_button(
            label, read, name, key=page.key(f"get {path}"), on_click="ignore", icon=":material/download:"
        )
    preview(page, path, files[path], files, figures)


def browse(
    page: RunPage, files: Mapping[str, str], key: str, figures: tuple[str, ...] | None = None, among: Sequence[str] = ()
) -> None:
    """Pick and preview a file. Documents are listed first, since the result already shows the pictures."""
    paths = sorted(among or files, key=lambda path: (not path.lower().endswith(DOCUMENTS), path))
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


def preview(
    page: RunPage, path: str, blob: str, files: Mapping[str, str], figures: tuple[str, ...] | None = None
) -> None:
    """Render a file according to its type. `files`: its sibling files, from which it may embed pictures."""
    extension, data = PurePosixPath(path).suffix.lower(), actions().inspection.file(page.id, blob)

    def document(text: str) -> None:
        with st.container(border=True):
            prose(text, actions().previews.marks(text, files, page.view.design.attachments, figures))

    if extension in PICTURES:
        try:
            st.image(data)
        except (OSError, ValueError, SyntaxError, DecompressionBombError):
            st.caption("This picture is broken or too large to show. You can still download it.")
    elif extension == ".svg":  # as an image, it can neither run a script nor fetch anything
        st.image(f"data:image/svg+xml;base64,{base64.b64encode(data).decode()}")
    elif extension in PAGED and _shows_pages(page, path, blob):
        with showing_errors():
            _show_page(page, path, blob)
    elif extension in (*WORKBOOKS, *PREVIEWED_DOCUMENTS):
        if (file := actions().previews.opened(path, blob)).fault or not file.text:
            st.caption(literal(file.fault))
        elif extension in WORKBOOKS:
            _show_sheets(actions().previews.sheets(path, file.text))
        else:
            st.caption("Extracted text, without the file's layout and pictures.")
            document(actions().previews.text(file.text[:PREVIEW_BYTES]))
            _note_truncation(file.text.encode())
    elif (text := _preview_text(data)) is None:
        st.caption(f"There is no preview for this kind of file ({count(len(data), 'byte')}). Download it to open it.")
    else:
        if extension == ".md":
            document(text)
        else:
            verbatim(text, language=LANGUAGES.get(extension))
        _note_truncation(data)


def _preview_text(data: bytes) -> str | None:
    """Decode a file, truncated at a line break to `PREVIEW_BYTES`. Returns None for a binary file."""
    text = decode(data if len(data) <= PREVIEW_BYTES else data[:PREVIEW_BYTES].rsplit(b"\n", 1)[0])
    return None if "\0" in text else text


def _note_truncation(data: bytes) -> None:
    if len(data) > PREVIEW_BYTES:
        st.caption(f"This is only the start of {count(len(data), 'byte')}. Download the file for the rest.")


def _shows_pages(page: RunPage, path: str, blob: str) -> bool:
    """Lets the user choose between a document's pages and its text, which has the marks and the citations."""
    if (extension := PurePosixPath(path).suffix.lower()) == ".pdf":
        return True
    if missing := actions().previews.missing_for_pages(path):
        st.caption(missing)
        return False
    views = ("Cells", "Pages") if extension in WORKBOOKS else ("Pages", "Text")
    key = page.key(f"view of {path} {blob}")
    return (
        st.segmented_control("View", views, default=views[0], required=True, key=key, label_visibility="collapsed")
        == "Pages"
    )


def _show_page(page: RunPage, path: str, blob: str) -> None:
    key = page.key(f"page of {path} {blob}")
    with st.spinner("Laying out the pages"):
        picture, pages = actions().previews.page(path, blob, st.session_state.get(key, 1))
    if pages > 1:
        st.number_input(f"Page, of {pages:,}", 1, pages, key=key, width=160)
    with st.container(border=True, width="content"):
        st.image(picture, width=PAGE_WIDTH)


def _show_sheets(sheets: Mapping[str, list[list[str]]]) -> None:
    from openpyxl.utils import get_column_letter  # slow to import

    for name, rows in list(sheets.items())[:MAX_SHEETS]:
        more = f", of which the first {MAX_ROWS:,} are shown" if rows[MAX_ROWS:] else ""
        st.caption(literal(f"{name}: {count(len(rows), 'row')}{more}"))
        width = max(map(len, rows[:MAX_ROWS]), default=0)
        cells = [{get_column_letter(at + 1): (row[at:] or [""])[0] for at in range(width)} for row in rows[:MAX_ROWS]]
        st.dataframe(cells, hide_index=True)
    if len(sheets) > MAX_SHEETS:
        st.caption(f"Download the workbook for its other {count(len(sheets) - MAX_SHEETS, 'sheet')}.")
