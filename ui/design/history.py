"""The History tab: a design's versions, reviews and runs."""

import pandas as pd
import streamlit as st
from streamlit.column_config import NumberColumn, TextColumn

from autoagents_studio.core.text.strings import count, one_line

from .. import routes
from ..components.call_log import show_exchanges
from ..components.changes import show_changes, show_repairs
from ..components.literal_text import ago, describe_spent, literal
from ..components.paging import page_of
from ..session import actions
from .editor import Editor
from .reviews import show_finding


def show(editor: Editor) -> None:
    parts = {"Versions": _show_versions, "Reviews": _show_reviews, "Runs": _show_runs}
    key = editor.key("history")
    part = st.segmented_control(
        "Show", list(parts), default="Versions", required=True, key=key, label_visibility="collapsed"
    )
    parts[part or "Versions"](editor)


def _show_reviews(editor: Editor) -> None:
    rounds = sorted(
        {*range(1, len(editor.reviewed) + 1), *(finding.round for finding in editor.findings)}, reverse=True
    )
    if not rounds:
        st.caption("The observers have not reviewed this design. Choose *Review* beside the canvas.")
    for number in page_of(rounds, editor.key("rounds"), 4):
        found = [finding for finding in editor.findings if finding.round == number]
        title = f"**Round {number}** :gray[· version {editor.reviewed[number - 1]}]" if number else "**Before review**"
        with st.container(gap="xsmall"):
            st.markdown(f"{title} :gray[· {count(len(found), 'finding')}]")
            for finding in page_of(found, editor.key(f"round {number}")):
                show_finding(editor, finding)
    show_repairs(actions().reviews.repairs(editor.id), editor.key("repairs"))
    st.subheader("Drafting calls", anchor=False)
    show_exchanges(actions().reviews.transcript(editor.id), editor.key("calls"))


def _show_versions(editor: Editor) -> None:
    versions = [version for version in actions().designs.history(editor.id) if version.number <= editor.seen]
    st.dataframe(
        pd.DataFrame(
            [{"Version": s.number, "Who": s.author, "What": s.note, "When": ago(s.created)} for s in versions]
        ),
        hide_index=True,
        height="content" if len(versions) <= 6 else 245,
        column_config={"Version": NumberColumn(width=70), "Who": TextColumn(width=90), "What": TextColumn(width=440)},
    )
    if len(versions) == 1:
        st.caption("Each change makes a version. You can compare any two here, and go back to any.")
        return
    names = {version.number: f"Version {version.number}: {one_line(version.note, 60)}" for version in versions}
    with st.container(horizontal=True):
        older, newer = (
            st.selectbox(label, list(names), first, names.__getitem__, key=editor.key(f"{label} {editor.seen}"))
            for label, first in (("Compare", 1), ("With", 0))
        )

    def restore() -> None:
        editor.seen = actions().designs.restore(editor.id, editor.seen, older)
        editor.notices.append(f"Restored version {older}. The later versions stay in the list.")

    show_changes(actions().designs.changes(editor.id, older, newer))
    label, is_current = f"Restore version {older}", older == editor.seen
    st.button(label, icon=":material/history:", disabled=is_current, on_click=editor.callback(restore))


def _show_runs(editor: Editor) -> None:
    runs = actions().library.runs_of(editor.id)
    if not runs:
        st.caption("This design has not run yet. *Approve and run* starts it.")
    labels = actions().runs.labels(runs)
    for run in runs:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            facts = f"**{run.status.capitalize()}**", literal(labels[run.id]), f"started {ago(run.created)}"
            routes.link("run", " · ".join(filter(None, facts)), id=run.id)
            st.caption(literal(describe_spent(run.spent)), width="stretch", text_alignment="right")
