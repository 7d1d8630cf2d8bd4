"""The observers' findings off the canvas: the next action on them, asking for a review, and their record."""

import secrets
from functools import partial

import streamlit as st

from autoagents_studio.core.text.strings import count
from autoagents_studio.core.views import Design, Finding, TriedChange, is_too_small_to_review

from .. import routes
from ..components.changes import show_changes, show_evidence
from ..components.literal_text import literal
from ..session import actions
from .editor import Editor

BADGES = {
    "open": ":orange-badge[Open]",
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


def show_next_action(editor: Editor) -> None:
    """Deciding the findings, and then applying them, comes before the run."""
    undecided, accepted = len(editor.undecided), len(editor.findings_in_state("accepted"))
    is_next = not (editor.proposal or editor.conflicts)
    if accepted:
        st.button(
            f"Apply {accepted} accepted",
            key=editor.key("apply accepted"),
            icon=":material/edit_note:",
            type="primary" if is_next and editor.may_start and not undecided else "secondary",
            disabled=not editor.may_start,
            on_click=editor.callback(editor.start, actions().reviews.apply_accepted),
        )
    if undecided and not editor.proposal:
        st.button(
            f"Decide {count(undecided, 'finding')}",
            key=editor.key("decide"),
            icon=":material/rate_review:",
            type="primary" if is_next else "secondary",
            on_click=editor.callback(lambda: setattr(editor, "shown_finding", secrets.token_hex(4))),
        )


def show_status(editor: Editor) -> None:
    reviews, key = actions().reviews, editor.key("review")
    choices = {
        "Review the design now": partial(editor.start, reviews.review),
        "Review and revise automatically": partial(editor.start, reviews.settle),
        "Improve it on your cases": partial(routes.begin_navigation, "improve", team=editor.id),
    }
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(_status(editor), width="stretch")
        st.menu_button(
            "Review",
            list(choices),
            key=key,
            disabled=not editor.may_start,
            on_click=editor.callback(lambda: choices[st.session_state[key]]()),
        )
    if held := sum(one.round == len(editor.reviewed) for one in editor.findings_in_state("held_back")):
        st.caption(f"Held back as similar to one that you overrode: {count(held, 'finding')}. See *History*.")


def _status(editor: Editor) -> str:
    if editor.undecided:
        return f":orange[:material/comment:] **{count(len(editor.undecided), 'finding')} to review**"
    if editor.pending:
        return ":green[:material/check:] Ready for the Planner"
    if not editor.reviewed:
        is_small = is_too_small_to_review(editor.design)
        return ":gray[One step, so it is reviewed only if you ask]" if is_small else ":gray[Not reviewed yet]"
    if not actions().reviews.is_reviewed(editor.id):
        return ":gray[Changed since the last review]"
    return ":green[:material/check_circle:] Reviewed, with no finding left"


def show_finding(editor: Editor, finding: Finding) -> None:
    with st.container(border=True, gap="xsmall", key=f"finding-{finding.id}"):
        is_from_observer = finding.observer not in ("You", "Improvement")
        source = f"{finding.kind_label} · {finding.observer}" if is_from_observer else finding.kind_label
        badge = NO_CHANGES_BADGE if finding.state == "applied" and not finding.changes else BADGES[finding.state]
        with st.container(horizontal=True, vertical_alignment="center"):
            about = literal(_subject(editor.design, finding))
            st.markdown(f"**{about}** :small[:gray[· {source}]] {badge}", width="stretch")
            if finding.state not in ("open", "unapplied", "applied") and finding.has_row_in(editor.design):
                reopen = editor.callback(editor.save, partial(actions().findings.decide, editor.id, finding, "open"))
                st.button(
                    "Reopen", key=f"reopen {finding.id}", icon=":material/replay:", type="tertiary", on_click=reopen
                )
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
            show_trial(finding)
        elif finding.changes:
            with st.expander(count(len(finding.changes), "change"), len(finding.changes) <= 3, type="compact"):
                show_changes(finding.changes)


def show_trial(finding: TriedChange) -> None:
    show_evidence(finding.evidence)
    routes.link("improve", "Its scores on cases that the search never saw", id=finding.evidence.improvement)


def _subject(design: Design, finding: Finding) -> str:
    if not finding.target:
        whole = "The whole design" if finding.observer == "You" else f"The whole {finding.table}"
        return finding.role or whole
    if finding.has_row_in(design):
        return design.label(finding.target)
    return "A deleted agent" if finding.table == "team" else "A deleted step"
