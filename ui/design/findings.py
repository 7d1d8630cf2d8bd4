"""The observers' findings, each under the table that it is about, and what the person can do with them."""

from typing import Literal

import streamlit as st

from autoagents_studio.core.text import count, one_line
from autoagents_studio.core.views import Design, Finding

from ..changes import show_changes
from ..fields import names_of
from ..paging import page_of
from ..session import actions
from ..text import literal
from .editor import Editor

PAGE = 5
BADGES = {
    "open": "",
    "accepted": ":green-badge[Accepted]",
    "overridden": ":gray-badge[Overridden]",
    "applied": ":violet-badge[Applied]",
    "lapsed": ":gray-badge[Left open]",
}


def show_bar(editor: Editor) -> None:
    reviews, idle = actions().reviews, editor.may_start
    waiting, accepted = (len(editor.findings_that_are(state)) for state in ("open", "accepted"))
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(_review_status(editor, waiting, accepted), width="stretch")
        if waiting:
            st.button("Accept all", icon=":material/done_all:", on_click=editor.callback(reviews.accept_all, editor.id))
        if accepted:
            apply = editor.callback(reviews.apply_accepted, editor.id)
            look: Literal["primary", "secondary"] = "primary" if idle else "secondary"
            st.button(f"Apply {accepted} accepted", type=look, disabled=not idle, on_click=apply)
        _show_own(editor)
        choices = {"Review the design now": reviews.review, "Review and revise by itself": reviews.settle}
        key = editor.key("review")
        st.menu_button(
            "Review",
            list(choices),
            key=key,
            icon=":material/rate_review:",
            disabled=not idle,
            on_click=editor.callback(lambda: choices[st.session_state[key]](editor.id)),
        )


def show_pending(editor: Editor, table: Literal["team", "plan"]) -> None:
    """In the order of the rows. Those of the selected row come first."""
    rows = [row.id for row in (editor.design.agents if table == "team" else editor.design.steps)]
    position = {id_: index for index, id_ in enumerate(rows)} | ({editor.selected: -1} if editor.selected else {})
    pending = [finding for finding in editor.findings_that_are("open", "accepted") if finding.table == table]
    pending.sort(key=lambda finding: position.get(finding.target, len(rows)))
    for finding in page_of(pending, editor.key(f"{table} findings"), PAGE):
        show_finding(editor, finding)


def show_next(editor: Editor) -> None:
    """Repeats the Apply button, which has scrolled out of sight by the time that the last finding is decided."""
    if editor.findings_that_are("accepted") and not editor.findings_that_are("open"):
        apply = editor.callback(actions().reviews.apply_accepted, editor.id)
        st.button("Have the Planner revise", icon=":material/edit_note:", disabled=not editor.may_start, on_click=apply)


def show_revision(editor: Editor) -> None:
    """What the Planner changed for the accepted findings, for as long as that is the latest version."""
    if not editor.findings_that_are("applied") or editor.seen == 1:
        return
    designs = actions().designs
    version = next(version for version in designs.history(editor.id) if version.number == editor.seen)
    if version.author == "Planner":
        with st.expander(literal(f"The Planner's change: {one_line(version.note, 100)}"), type="compact"):
            show_changes(designs.changes(editor.id, editor.seen - 1, editor.seen))


def show_finding(editor: Editor, finding: Finding) -> None:
    decide = actions().reviews.decide
    with st.container(border=True, gap="xsmall", key=f"finding-{finding.id}"):
        source = "Your finding" if finding.observer == "You" else f"{finding.kind_label} · {finding.observer}"
        with st.container(horizontal=True, vertical_alignment="center"):
            about = literal(subject(editor.design, finding))
            st.markdown(f"**{about}** :small[:gray[· {source}]] {BADGES[finding.state]}", width="stretch")
            if finding.state == "open":
                accept = editor.callback(decide, editor.id, finding.id, "accepted")
                key = f"accept {finding.id}"
                st.button("Accept", key=key, icon=":material/check:", type="tertiary", on_click=accept)
                _show_reword(editor, finding)
                _show_override(editor, finding)
            elif finding.state != "applied":
                reopen = editor.callback(decide, editor.id, finding.id, "open")
                key = f"reopen {finding.id}"
                st.button("Reopen", key=key, icon=":material/replay:", type="tertiary", on_click=reopen)
        st.markdown(literal(finding.problem))
        if finding.suggestion:
            st.caption(literal(f"Suggestion: {finding.suggestion}"))
        if finding.reason:
            st.caption(literal(f"Your reason: {finding.reason}"))


def subject(design: Design, finding: Finding) -> str:
    if not finding.target:
        whole = "The whole design" if finding.observer == "You" else f"The whole {finding.table}"
        return finding.role or whole
    if finding.target in design.agents_by_id() or finding.target in design.steps_by_id():
        return design.label(finding.target)
    return "A deleted agent" if finding.table == "team" else "A deleted step"


def _review_status(editor: Editor, waiting: int, accepted: int) -> str:
    if waiting:
        return f":orange[:material/comment:] **{count(waiting, 'finding')} to weigh**"
    if accepted:
        return ":green[:material/check:] Ready for the Planner"
    if not editor.reviewed:
        return ":gray[Not reviewed yet]"
    if editor.reviewed[-1] < editor.seen:
        return ":gray[Changed since the last review]"
    return ":green[:material/check_circle:] Reviewed, with no finding left"


def _show_reword(editor: Editor, finding: Finding) -> None:
    problem, suggestion = (editor.key(f"{part} {finding.id} {finding.round}") for part in ("problem", "suggestion"))

    def reword() -> None:
        actions().reviews.reword(editor.id, finding.id, st.session_state[problem], st.session_state[suggestion])

    with (
        st.popover("Reword", icon=":material/edit:", type="tertiary"),
        st.form(editor.key(f"reword {finding.id}"), border=False, width=380),
    ):
        st.text_area("Problem", finding.problem, key=problem)
        st.text_area("Suggestion", finding.suggestion, key=suggestion)
        st.form_submit_button("Accept in these words", on_click=editor.callback(reword))


def _show_override(editor: Editor, finding: Finding) -> None:
    reason = editor.key(f"reason {finding.id}")

    def override() -> None:
        actions().reviews.decide(editor.id, finding.id, "overridden", st.session_state[reason])
        editor.notices.append("Overridden. It will not come back, and stays readable under Reviews.")

    with (
        st.popover("Override", icon=":material/block:", type="tertiary"),
        st.form(editor.key(f"override {finding.id}"), border=False, width=320),
    ):
        st.text_input("Reason", key=reason, placeholder="Optional. The observers are told.")
        st.form_submit_button("Override it", on_click=editor.callback(override))


def _show_own(editor: Editor) -> None:
    design, key = editor.design, editor.key("own")
    targets = {"The whole design": ""}
    targets |= {f"Agent: {name}": id_ for id_, name in names_of(design.agents).items()}
    targets |= {f"Step: {name}": id_ for id_, name in names_of(design.steps).items()}

    def add() -> None:
        about, problem, suggestion = (st.session_state[f"{key} {part}"] for part in ("about", "problem", "suggestion"))
        actions().reviews.add_finding(editor.id, targets[about], problem, suggestion)
        editor.renew("own")

    with (
        st.popover("Add a finding", icon=":material/add_comment:", key=key, on_change="rerun"),
        st.form(f"{key} form", border=False, width=380),
    ):
        st.selectbox("About", list(targets), key=f"{key} about")
        st.text_area("What is wrong", key=f"{key} problem")
        st.text_input("How to put it right", key=f"{key} suggestion", placeholder="Optional")
        st.form_submit_button("Add the finding", on_click=editor.callback(add))
