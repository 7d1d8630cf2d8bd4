"""The Library's tab of the cases that were saved from runs."""

from functools import partial

import streamlit as st

from autoagents_studio.core.text import count, one_line
from autoagents_studio.core.views import Case

from .. import routes
from ..paging import page_of
from ..session import actions
from ..text import file_stem
from .dialogs import delete_dialog
from .listing import menu, row
from .rows import listed_link


def cases_tab() -> None:
    saved = actions().saved_cases
    sizes = saved.collections()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Collection", list(sizes), format_func=lambda name: f"{name} ({sizes[name]:,})")
        archive, file = partial(saved.zip, name), f"{file_stem(name)}.zip"
        st.download_button("Download", archive, file, on_click="ignore", icon=":material/download:")
        routes.link("improve", "Improve a team")
    rows = st.container(gap="xsmall")
    for run_id, case in page_of(list(saved.cases(name).items()), f"cases {name}"):
        with rows, row(f"case-{run_id}"):
            listed_link("run", run_id, case.title, _scored_by(case))
            delete = partial(delete_dialog, case.title, "Its run stays.", partial(saved.delete, name, run_id))
            menu(f"case-{run_id}", {"Delete": delete})


def _scored_by(case: Case) -> str:
    facts = [
        *(f"{name}: {one_line(value, 40)}" for name, value in case.fields.items()),
        one_line("; ".join("|".join(spellings) for spellings in case.expected)),
        "graded against your result" * bool(case.rubric),
        count(len(case.attachments), "attachment") * bool(case.attachments),
    ]
    return " · ".join(filter(None, facts))
