"""A change that was tried on the person's cases, with the runs that speak for it and against it."""

from collections.abc import Iterable

import pandas as pd
import streamlit as st

from autoagents_studio.core.text import count
from autoagents_studio.core.views import Evidence

from .changes import show_changes

COLUMNS = {
    "Case": st.column_config.TextColumn(width="medium"),
    **{name: st.column_config.NumberColumn(format="%.0f%%", width=65) for name in ("Before", "After")},
    **{name: st.column_config.LinkColumn(display_text="Open", width=85) for name in ("Run before", "Run after")},
}


def show_evidence(evidence: Evidence) -> None:
    show_changes(evidence.changes)
    on_top = ", on top of the findings before it" if evidence.follows_others else ""
    title = f"**{evidence.summary}**, of the {count(evidence.cases, 'case')} that the search used{on_top}"
    with st.expander(title, type="compact"):
        show_cases((one.title, one.before, one.run_before, one.after, one.run_after) for one in evidence.moved)


def show_cases(cases: Iterable[tuple[str, float | None, str, float | None, str]]) -> None:
    """Each has its title, then the score and the run before, and the same after."""
    rows = [
        (title, before, after, *(f"run?id={run}" if run else None for run in (run_before, run_after)))
        for title, before, run_before, after, run_after in cases
    ]
    table = pd.DataFrame(rows, columns=list(COLUMNS)).dropna(axis="columns", how="all")
    st.dataframe(table, hide_index=True, column_config=COLUMNS, placeholder="")
