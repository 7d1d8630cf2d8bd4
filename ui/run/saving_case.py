"""Making a case of a run, to test or improve a team on."""

import streamlit as st

from autoagents_studio.core.actions.saved_cases import Correction
from autoagents_studio.core.text import count

from ..form import Form
from ..session import actions, explained, notify
from ..text import literal
from .live import suspend_redraws
from .page import RunPage


def offer(page: RunPage) -> None:
    if st.button("Save as a case", icon=":material/bookmark_add:", type="tertiary"):
        _dialog(page)


@st.dialog("Save as a case", width="large", on_dismiss="rerun")
def _dialog(page: RunPage) -> None:
    suspend_redraws()
    cases, form = actions().saved_cases, Form(page.key("case"))
    delivered, collections = cases.uncorrected(page.id), list(cases.collections())
    st.caption(
        "A case holds this run's task, values and attachments, and what it should have delivered. "
        "Correct that here. What you leave empty is not scored."
    )
    label = "The right result, which a model grades others by"
    result = st.text_area(label, delivered.result, height=220, **form.bound("result", delivered.result))
    fields = {name: form.line(literal(name), value, f"field {name}") for name, value in delivered.fields.items()}
    words = form.line("Words that a result must hold", placeholder="refund; 14 days")
    others = f"Yours so far: {', '.join(collections)}" if collections else None
    collection = form.line("Collection", next(iter(collections), "My cases"), help=others and literal(others))
    if st.button("Save the case", type="primary"):
        with explained():
            name = cases.save(page.id, collection, Correction(result, fields, words))
            notify(f"Saved to '{name}', which has {count(cases.collections()[name], 'case')}. See the Library.")
            st.rerun()
