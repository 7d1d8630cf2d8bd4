"""One finding: what it says, what came of it, and what the person can do with it."""

from functools import partial
from typing import Literal
from zlib import crc32

import streamlit as st

from autoagents_studio.core.text import count
from autoagents_studio.core.views import Design, Finding, TriedChange

from .. import routes
from ..changes import show_changes
from ..evidence import show_evidence
from ..session import actions
from ..text import literal
from .editor import Editor

BADGES = {
    "open": "",
    "accepted": ":green-badge[Accepted]",
    "overridden": ":gray-badge[Overridden]",
    "applied": ":violet-badge[Applied]",
    "unapplied": ":orange-badge[Not applied]",
    "lapsed": ":gray-badge[Left open]",
    "held_back": ":gray-badge[Held back]",
}
WITHOUT_STORED_CHANGES = ":gray-badge[Given to the Planner]"
"""For an applied finding whose changes are not on record."""
REMARKS = {
    "unapplied": "The design did not change for this. Reword it, accept it again, or override it.",
    "held_back": "It reads like a finding that you overrode. Reopen it if it is a different one.",
}


def show_finding(editor: Editor, finding: Finding) -> None:
    with st.container(border=True, gap="xsmall", key=f"finding-{finding.id}"):
        is_observed = finding.observer not in ("You", "Improvement")
        source = f"{finding.kind_label} · {finding.observer}" if is_observed else finding.kind_label
        badge = WITHOUT_STORED_CHANGES if finding.state == "applied" and not finding.changes else BADGES[finding.state]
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
        elif finding.state in REMARKS:
            st.caption(REMARKS[finding.state])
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
        if not isinstance(finding, TriedChange):  # other words would not be the ones that were tried
            _show_reword(editor, finding)
        _show_override(editor, finding)
    elif finding.state != "applied" and finding.has_row_in(editor.design):
        button("Reopen", "replay", "open")


def _show_reword(editor: Editor, finding: Finding) -> None:
    # The keys hold the words, or the fields would keep showing words that were replaced in another tab.
    words = crc32(repr(finding.wording).encode())
    problem, suggestion = (editor.key(f"{part} {finding.id} {words}") for part in ("problem", "suggestion"))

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
