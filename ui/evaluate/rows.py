"""A row for each task and method, with a link to its run."""

import pandas as pd
import streamlit as st

from autoagents_studio.core.actions.eval_results import Results

COLUMNS = {
    "Run": st.column_config.LinkColumn(display_text="Open", width=60),
    "Other run": st.column_config.LinkColumn(display_text="Open", width=80),
    "#": st.column_config.NumberColumn(width=45),
    "Task": st.column_config.TextColumn(width=200),
    "Score": st.column_config.NumberColumn(format="%.0f", width=60),
    "Tokens": st.column_config.NumberColumn(format="localized", width=75),
    "Note": st.column_config.TextColumn(width="large"),
}


def show(results: Results) -> None:
    rows, names = results.rows, results.row_titles
    if (failed := [row for row in rows if row.status in ("failed", "unjudged")]) and st.toggle(
        "Only those that failed"
    ):
        rows = failed
    table = pd.DataFrame(
        {
            "Run": _address(row.run),
            "Other run": _address(row.rival_run),
            "#": row.task,
            "Task": row.title,
            "Method": names[row.method],
            "State": row.status.capitalize(),
            "Score": row.score,
            "Tokens": row.tokens or None,
            "Note": row.note,
        }
        for row in rows
    ).dropna(axis="columns", how="all")
    st.dataframe(table, hide_index=True, column_config=COLUMNS, placeholder="", height=600 if rows[17:] else "content")


def _address(run_id: str) -> str | None:
    return f"run?id={run_id}" if run_id else None
