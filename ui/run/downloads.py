"""The four ways to take a run away. Each is made only when it is asked for."""

from functools import partial

import streamlit as st

from ..session import actions
from ..text import file_stem
from .page import RunPage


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
