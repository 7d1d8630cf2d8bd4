"""The Library's tab of batches."""

from functools import partial

import streamlit as st

from autoagents_studio.core.text import count
from autoagents_studio.core.views import Job

from .. import routes
from ..session import actions
from ..text import ago, literal
from .dialogs import delete_dialog
from .listing import menu, row, searchable_list
from .rows import status_badge


def batches_tab() -> None:
    searchable_list("batch", actions().batches.listed, _batch)


def _batch(batch: Job) -> None:
    delete = partial(actions().batches.delete, batch.id)
    with row(batch.id):
        with st.container():
            routes.link("use", literal(batch.title), ":material/table:", batch=batch.id)
        st.caption(f"{count(batch.spent.calls, 'call')} · {ago(batch.created)}", width="content")
        st.markdown(status_badge(batch), width=78)
        menu(batch.id, {"Delete": lambda: delete_dialog(batch.title, "The runs of its rows go with it.", delete)})
