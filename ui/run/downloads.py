"""A run's Download menu. Each file is generated only on click."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath

import streamlit as st

from ..components.literal_text import file_stem, literal
from ..session import actions, showing_errors
from .run_page import RunPage


def show(page: RunPage) -> None:
    exports, states = actions().exports, list(page.view.steps.values())
    stem, has_result = file_stem(page.job.title), bool(states) and states[-1].status == "done"
    formats = (
        ("Result as Markdown", "markdown", "md", exports.markdown, has_result),
        ("Result and files as zip", "folder_zip", "zip", exports.zip, any(one.status == "done" for one in states)),
        ("Whole run as HTML report", "article", "html", exports.html, True),
        ("Whole run as JSON", "data_object", "json", exports.json, True),
    )
    with st.container(gap="xsmall"):
        if has_result and page.delivery.result is not None:
            _documents(page, page.delivery.result)
        for label, icon, extension, make, is_available in formats:
            _entry(label, icon, partial(make, page.id), f"{stem}.{extension}", is_available)


def _entry(label: str, icon: str, make: Callable[[], str | bytes], name: str, is_available: bool = True) -> None:
    st.download_button(
        label, make, name, on_click="ignore", type="tertiary", icon=f":material/{icon}:", disabled=not is_available
    )


def _documents(page: RunPage, result: str) -> None:
    documents, own = actions().documents, page.delivery.document
    if missing := documents.missing_extra():
        st.caption(missing)
        return
    if own:
        st.caption(literal(f"Word and PDF are made from {own}."))
    word, stem = st.container(), PurePosixPath(own).stem or file_stem(page.job.title)
    template = None if own.lower().endswith(".docx") else _template(page)
    with word:
        label = "Result as Word" if template is None else "Result as Word, on your template"
        _entry(label, "description", partial(documents.data, page.id, ".docx", template), f"{stem}.docx")
    _entry("Result as PDF", "picture_as_pdf", partial(documents.data, page.id, ".pdf"), f"{stem}.pdf")
    if warning := documents.font_warning(result):
        st.caption(f":orange[{literal(warning)}]")


def _template(page: RunPage) -> bytes | None:
    """The Word file whose styles, header and footer the export takes: a reference of the team's, or an upload."""
    references = {
        item.name: item.original for item in page.view.design.references if item.name.lower().endswith(".docx")
    }
    with st.expander("Word template"):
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
