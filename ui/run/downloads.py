"""Download buttons for a run. Each file is generated only on click."""

from functools import partial
from pathlib import PurePosixPath

import streamlit as st

from ..components.literal_text import file_stem, literal
from ..session import actions, showing_errors
from .run_page import RunPage


def show(page: RunPage) -> None:
    exports, states = actions().exports, list(page.view.steps.values())
    stem = file_stem(page.job.title)
    formats = (
        ("Result as Markdown", "description", "md", exports.markdown, bool(states) and states[-1].status == "done"),
        ("Result and files as zip", "folder_zip", "zip", exports.zip, any(one.status == "done" for one in states)),
        ("Whole run as HTML report", "article", "html", exports.html, True),
        ("Whole run as JSON", "data_object", "json", exports.json, True),
    )
    with st.container(gap="xsmall"):
        for label, icon, extension, make, is_available in formats:
            st.download_button(
                label,
                partial(make, page.id),
                f"{stem}.{extension}",
                on_click="ignore",
                type="tertiary",
                icon=f":material/{icon}:",
                disabled=not is_available,
            )


def show_documents(page: RunPage, result: str) -> None:
    documents = actions().documents
    with st.container(border=True):
        st.markdown("**Download as a document**")
        if missing := documents.missing_extra():
            st.caption(missing)
            return
        if own := page.delivery.document:
            st.caption(literal(f"From {own}"))
        template = None if own.lower().endswith(".docx") else _template(page)
        with st.container(horizontal=True):
            for label, extension in (("Word", ".docx"), ("PDF", ".pdf")):
                make = partial(documents.data, page.id, extension, template if extension == ".docx" else None)
                name = (PurePosixPath(own).stem or file_stem(page.job.title)) + extension
                st.download_button(label, make, name, on_click="ignore", icon=":material/download:")
        if warning := documents.font_warning(result):
            st.caption(f":orange[{literal(warning)}]")


def _template(page: RunPage) -> bytes | None:
    """The Word file whose styles, header and footer the export takes: a reference of the team's, or an upload."""
    references = {
        item.name: item.original for item in page.view.design.references if item.name.lower().endswith(".docx")
    }
    with st.popover("Word template", type="tertiary"):
        name = (
            st.selectbox("A reference", list(references), None, key=page.key("template"), placeholder="None")
            if references
            else None
        )
        file = st.file_uploader("A Word file, for its styles, header and footer", "docx", key=page.key("own template"))
    template = file.getvalue() if file else actions().inspection.file(page.id, references[name]) if name else None
    if template is not None:
        with showing_errors():
            actions().documents.check_template(template)
            return template
    return None
