"""Cards for the observers' findings, shown under the table that each concerns, and the review toolbar."""

from functools import partial
from typing import Literal
from zlib import crc32

import streamlit as st

from autoagents_studio.core.text.strings import count, one_line
from autoagents_studio.core.views import Design, Finding, TriedChange, is_too_small_to_review

from .. import routes
from ..components.changes import show_changes, show_evidence
from ..components.literal_text import literal
from ..components.paging import page_of
from ..components.stored_fields import names_of
from ..session import actions
from .editor import Editor

PAGE_SIZE = 5
BADGES = {
    "open": "",
    "accepted": ":green-badge[Accepted]",
    "overridden": ":gray-badge[Overridden]",
    "applied": ":violet-badge[Applied]",
    "unapplied": ":orange-badge[Not applied]",
    "lapsed": ":gray-badge[Left open]",
    "held_back": ":gray-badge[Held back]",
}
NO_CHANGES_BADGE = ":gray-badge[Given to the Planner]"
"""The badge of an applied finding whose changes were not recorded."""
STATE_HINTS = {
    "unapplied": "The design did not change for this. Reword it, accept it again, or override it.",
    "held_back": "It reads like a finding that you overrode. Reopen it if it is a different one.",
}


def show_toolbar(editor: Editor) -> None:
    reviews, idle = actions().reviews, editor.may_start
    waiting, accepted = len(editor.findings_in_state("open", "unapplied")), len(editor.findings_in_state("accepted"))
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(_review_status(editor, waiting, accepted), width="stretch")
        if still_open := editor.findings_in_state("open"):
            accept_all = editor.callback(actions().findings.accept_all, editor.id, still_open)
            st.button("Accept all", icon=":material/done_all:", on_click=accept_all)
        if accepted:
            apply = editor.callback(editor.start, reviews.apply_accepted)
            button_type: Literal["primary", "secondary"] = "primary" if idle else "secondary"
            key = editor.key("apply accepted")
            st.button(f"Apply {accepted} accepted", key=key, type=button_type, disabled=not idle, on_click=apply)
        _show_add_finding(editor)
        choices = {
            "Review the design now": partial(editor.start, reviews.review),
            "Review and revise automatically": partial(editor.start, reviews.settle),
            "Improve it on your cases": partial(routes.begin_navigation, "improve", team=editor.id),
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
    """Show a table's pending findings in row order, with the selected row's first."""
    rows = [row.id for row in (editor.design.agents if table == "team" else editor.design.steps)]
    position = {id_: index for index, id_ in enumerate(rows)} | ({editor.selected: -1} if editor.selected else {})
    pending = [finding for finding in editor.pending if finding.table == table]
    pending.sort(key=lambda finding: position.get(finding.target, len(rows)))
    for finding in page_of(pending, editor.key(f"{table} findings"), PAGE_SIZE):
        show_finding(editor, finding)
    last_round = [one for one in editor.findings_in_state("held_back") if one.round == len(editor.reviewed)]
    if held := sum(finding.table == table for finding in last_round):
        st.caption(f"Held back as similar to one that you overrode: {count(held, 'finding')}. See *Reviews*.")


def show_revise_button(editor: Editor) -> None:
    """Repeat the Apply button, which has scrolled out of view by the time the last finding is decided."""
    if editor.findings_in_state("accepted") and not editor.findings_in_state("open"):
        apply = editor.callback(editor.start, actions().reviews.apply_accepted)
        st.button("Have the Planner revise", icon=":material/edit_note:", disabled=not editor.may_start, on_click=apply)


def show_revision(editor: Editor) -> None:
    """Show the Planner's changes for the accepted findings, while they are the latest version."""
    if not editor.findings_in_state("applied", "unapplied") or editor.seen == 1:
        return
    designs = actions().designs
    version = next(version for version in designs.history(editor.id) if version.number == editor.seen)
    if version.author == "Planner":
        with st.expander(literal(f"The Planner's change: {one_line(version.note, 100)}"), type="compact"):
            show_changes(designs.changes(editor.id, editor.seen - 1, editor.seen))


def _review_status(editor: Editor, waiting: int, accepted: int) -> str:
    if waiting:
        return f":orange[:material/comment:] **{count(waiting, 'finding')} to review**"
    if accepted:
        return ":green[:material/check:] Ready for the Planner"
    if not editor.reviewed:
        is_small = is_too_small_to_review(editor.design)
        return ":gray[One step, so it is reviewed only if you ask]" if is_small else ":gray[Not reviewed yet]"
    if not actions().reviews.is_reviewed(editor.id):
        return ":gray[Changed since the last review]"
    return ":green[:material/check_circle:] Reviewed, with no finding left"


def _show_add_finding(editor: Editor) -> None:
    design, key = editor.design, editor.key("own")
    targets = {"The whole design": ""}
    targets |= {f"Agent: {name}": id_ for id_, name in names_of(design.agents).items()}
    targets |= {f"Step: {name}": id_ for id_, name in names_of(design.steps).items()}

    def add() -> None:
        about, problem, suggestion = (st.session_state[f"{key} {part}"] for part in ("about", "problem", "suggestion"))
        actions().findings.add(editor.id, targets[about], problem, suggestion)
        editor.reset_widget("own")

    with (
        st.popover("Add a finding", icon=":material/add_comment:", key=key, on_change="rerun"),
        st.form(f"{key} form", border=False, width=380),
    ):
        st.selectbox("About", list(targets), key=f"{key} about")
        st.text_area("What is wrong", key=f"{key} problem")
        st.text_input("How to fix it", key=f"{key} suggestion", placeholder="Optional")
        st.form_submit_button("Add the finding", on_click=editor.callback(add))


def show_finding(editor: Editor, finding: Finding) -> None:
    with st.container(border=True, gap="xsmall", key=f"finding-{finding.id}"):
        is_from_observer = finding.observer not in ("You", "Improvement")
        source = f"{finding.kind_label} · {finding.observer}" if is_from_observer else finding.kind_label
        badge = NO_CHANGES_BADGE if finding.state == "applied" and not finding.changes else BADGES[finding.state]
        with st.container(horizontal=True, vertical_alignment="center"):
            about = literal(_subject(editor.design, finding))
            st.markdown(f"**{about}** :small[:gray[· {source}]] {badge}", width="stretch")
            _show_buttons(editor, finding)
        st.markdown(literal(finding.problem))
        if finding.suggestion:
            st.caption(literal(f"Suggestion: {finding.suggestion}"))
        if finding.reason:
            st.caption(literal(f"Your reason: {finding.reason}"))
        if finding.state == "unapplied" and editor.proposal and not editor.proposal.request:
            st.caption("The design has not changed for this yet. Keep or discard the Planner's change first.")
        elif finding.state in STATE_HINTS:
            st.caption(STATE_HINTS[finding.state])
        if isinstance(finding, TriedChange):
            show_evidence(finding.evidence)
            routes.link("improve", "Its scores on cases that the search never saw", id=finding.evidence.improvement)
        elif finding.changes:
            with st.expander(count(len(finding.changes), "change"), len(finding.changes) <= 3, type="compact"):
                show_changes(finding.changes)


def _subject(design: Design, finding: Finding) -> str:
    if not finding.target:
        whole = "The whole design" if finding.observer == "You" else f"The whole {finding.table}"
        return finding.role or whole
    if finding.has_row_in(design):
        return design.label(finding.target)
    return "A deleted agent" if finding.table == "team" else "A deleted step"


def _show_buttons(editor: Editor, finding: Finding) -> None:
    def button(label: str, icon: str, state: Literal["open", "accepted"]) -> None:
        decide = editor.callback(editor.save, partial(actions().findings.decide, editor.id, finding, state))
        st.button(
            label, key=f"{label.lower()} {finding.id}", icon=f":material/{icon}:", type="tertiary", on_click=decide
        )

    if finding.state in ("open", "unapplied"):
        button("Accept", "check", "accepted")
        if not isinstance(finding, TriedChange):  # its scores apply only to the wording that was tested
            _show_reword(editor, finding)
        _show_override(editor, finding)
    elif finding.state != "applied" and finding.has_row_in(editor.design):
        button("Reopen", "replay", "open")


def _show_reword(editor: Editor, finding: Finding) -> None:
    # The keys depend on the wording, so that the fields refresh when another browser tab rewords the finding.
    checksum = crc32(repr(finding.wording).encode())
    problem, suggestion = (editor.key(f"{part} {finding.id} {checksum}") for part in ("problem", "suggestion"))

    def reword() -> None:
        typed = st.session_state[problem], st.session_state[suggestion]
        editor.save(partial(actions().findings.reword, editor.id, finding, *typed))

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
        if editor.save(partial(actions().findings.decide, editor.id, finding, "overridden", st.session_state[reason])):
            editor.notices.append("Overridden. It will not come back, and stays readable under Reviews.")

    with (
        st.popover("Override", icon=":material/block:", type="tertiary"),
        st.form(editor.key(f"override {finding.id}"), border=False, width=320),
    ):
        st.text_input("Reason", key=reason, placeholder="Optional. The observers are told.")
        st.form_submit_button("Override it", on_click=editor.callback(override))
