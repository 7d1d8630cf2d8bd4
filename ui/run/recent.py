"""The page without a run."""

import streamlit as st

from .. import routes
from ..session import actions
from ..text import ago, literal

MOST = 8


def show_recent() -> None:
    runs, total = actions().library.runs(limit=MOST)
    st.header("Choose a run" if runs else "Nothing has run yet", anchor=False)
    st.write(
        "Describe a task, review the team that is drafted for it, and approve it. You then watch and steer it here."
    )
    routes.offer_start()
    labels = actions().runs.labels(runs)
    for run in runs:
        facts = " · ".join(filter(None, (labels[run.id], run.status, ago(run.created))))
        routes.link("run", f"{literal(run.title)} :gray[· {literal(facts)}]", id=run.id)
    if total > MOST:
        routes.link("library", f"All {total:,} runs are in the Library")
