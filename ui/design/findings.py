"""The observers' findings, each under the table that it is about, and what the person can do with them."""

from functools import partial
from typing import Literal

import streamlit as st

from autoagents_studio.core.text import count, one_line

from .. import routes
from ..changes import show_changes
from ..fields import names_of
from ..paging import page_of
from ..session import actions
from ..text import literal
from .editor import Editor
from .finding_card import show_finding

PAGE = 5


def show_bar(editor: Editor) -> None:
    reviews, idle = actions().reviews, editor.may_start
    waiting, accepted = len(editor.findings_that_are("open", "unapplied")), len(editor.findings_that_are("accepted"))
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(_review_status(editor, waiting, accepted), width="stretch")
        if still_open := editor.findings_that_are("open"):
            accept_all = editor.callback(actions().findings.accept_all, editor.id, still_open)
            st.button("Accept all", icon=":material/done_all:", on_click=accept_all)
        if accepted:
            apply = editor.callback(editor.start, reviews.apply_accepted)
            look: Literal["primary", "secondary"] = "primary" if idle else "secondary"
            key = editor.key("apply accepted")
            st.button(f"Apply {accepted} accepted", key=key, type=look, disabled=not idle, on_click=apply)
        _show_own(editor)
        choices = {
            "Review the design now": partial(editor.start, reviews.review),
            "Review and revise by itself": partial(editor.start, reviews.settle),
            "Improve it on your cases": partial(routes.head_for, "improve", team=editor.id),
        }
        key = editor.key("review")
        st.menu_button(
            "Review",
            list(choices),
            key=key,
            icon=":material/rate_review:",
            disabled=not idle,
            on_click=editor.callback(lambda: choices[st.session_state[key]]()),
        )


def show_pending(editor: Editor, table: Literal["team", "plan"]) -> None:
    """In the order of the rows. Those of the selected row come first."""
    rows = [row.id for row in (editor.design.agents if table == "team" else editor.design.steps)]
    position = {id_: index for index, id_ in enumerate(rows)} | ({editor.selected: -1} if editor.selected else {})
    pending = [finding for finding in editor.pending if finding.table == table]
    pending.sort(key=lambda finding: position.get(finding.target, len(rows)))
    for finding in page_of(pending, editor.key(f"{table} findings"), PAGE):
        show_finding(editor, finding)
    last_round = [one for one in editor.findings_that_are("held_back") if one.round == len(editor.reviewed)]
    if held := sum(finding.table == table for finding in last_round):
        st.caption(f"Held back as like one that you overrode: {count(held, 'finding')}. See *Reviews*.")


def show_next(editor: Editor) -> None:
    """Repeats the Apply button, which has scrolled out of sight by the time that the last finding is decided."""
    if editor.findings_that_are("accepted") and not editor.findings_that_are("open"):
        apply = editor.callback(editor.start, actions().reviews.apply_accepted)
        st.button("Have the Planner revise", icon=":material/edit_note:", disabled=not editor.may_start, on_click=apply)


def show_revision(editor: Editor) -> None:
    """What the Planner changed for the accepted findings, for as long as that is the latest version."""
    if not editor.findings_that_are("applied", "unapplied") or editor.seen == 1:
        return
    designs = actions().designs
    version = next(version for version in designs.history(editor.id) if version.number == editor.seen)
    if version.author == "Planner":
        with st.expander(literal(f"The Planner's change: {one_line(version.note, 100)}"), type="compact"):
            show_changes(designs.changes(editor.id, editor.seen - 1, editor.seen))


def _review_status(editor: Editor, waiting: int, accepted: int) -> str:
    if waiting:
        return f":orange[:material/comment:] **{count(waiting, 'finding')} to weigh**"
    if accepted:
        return ":green[:material/check:] Ready for the Planner"
    if not editor.reviewed:
        return ":gray[Not reviewed yet]"
    if not actions().reviews.is_reviewed(editor.id):
        return ":gray[Changed since the last review]"
    return ":green[:material/check_circle:] Reviewed, with no finding left"


def _show_own(editor: Editor) -> None:
    design, key = editor.design, editor.key("own")
    targets = {"The whole design": ""}
    targets |= {f"Agent: {name}": id_ for id_, name in names_of(design.agents).items()}
    targets |= {f"Step: {name}": id_ for id_, name in names_of(design.steps).items()}

    def add() -> None:
        about, problem, suggestion = (st.session_state[f"{key} {part}"] for part in ("about", "problem", "suggestion"))
        actions().findings.add(editor.id, targets[about], problem, suggestion)
        editor.renew("own")

    with (
        st.popover("Add a finding", icon=":material/add_comment:", key=key, on_change="rerun"),
        st.form(f"{key} form", border=False, width=380),
    ):
        st.selectbox("About", list(targets), key=f"{key} about")
        st.text_area("What is wrong", key=f"{key} problem")
        st.text_input("How to put it right", key=f"{key} suggestion", placeholder="Optional")
        st.form_submit_button("Add the finding", on_click=editor.callback(add))
