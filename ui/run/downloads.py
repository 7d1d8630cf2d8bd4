"""The ways to take a run away. Each is made only when it is asked for."""

from functools import partial

import streamlit as st

from ..components.literal_text import file_stem, literal
from ..session import actions
from .run_page import RunPage


def show(page: RunPage) -> None:
    exports, states = actions().exports, list(page.view.steps.values())
    stem = file_stem(page.job.title)
    offers = (
        ("Result as Markdown", "description", "md", exports.markdown, bool(states) and states[-1].status == "done"),
        ("Result and files as zip", "folder_zip", "zip", exports.zip, any(one.status == "done" for one in states)),
        ("Whole run as HTML report", "article", "html", exports.html, True),
        ("Whole run as JSON", "data_object", "json", exports.json, True),
    )
    with st.container(gap="xsmall"):
        for label, icon, ending, make, is_there in offers:
            st.download_button(
                label,
                partial(make, page.id),
                f"{stem}.{ending}",
                on_click="ignore",
                type="tertiary",
                icon=f":material/{icon}:",
                disabled=not is_there,
            )


def show_documents(page: RunPage, result: str) -> None:
    documents = actions().documents
    with st.container(border=True):
        st.markdown("**Send it**")
        if missing := documents.missing_extra():
            st.caption(missing)
            return
        with st.container(horizontal=True):
            for label, ending in (("Word", ".docx"), ("PDF", ".pdf")):
                make, name = partial(documents.data, page.id, ending), file_stem(page.job.title) + ending
                st.download_button(label, make, name, on_click="ignore", icon=":material/download:")
        if warning := documents.font_warning(result):
            st.caption(f":orange[{literal(warning)}]")
