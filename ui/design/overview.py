"""The parts of the Design page that every tab shows: the title, errors and conflicts, and the diagram."""

from collections import Counter
from pathlib import Path

import streamlit as st

from autoagents_studio.core.reports.notices import why_redone
from autoagents_studio.core.text.strings import count
from autoagents_studio.core.views import Forecast, RedoCause

from .. import routes
from ..components.changes import show_changes
from ..components.diagram import Badge, Tone, diagram, dot
from ..components.literal_text import literal
from .editor import Conflict, Editor, FormField

STYLE = Path(__file__).parent / "design.css"


def show_empty_state() -> None:
    st.header("No design is open", anchor=False)
    st.write("Describe a task and the Planner drafts a team for it, or reopen an earlier design.")
    with st.container(horizontal=True, vertical_alignment="center"):
        routes.offer_start()
        routes.link("library", "Open the Library")


def show_title(editor: Editor) -> None:
    st.html(STYLE)
    with st.container(key="title"):
        st.header(literal(editor.view.title), anchor=False)

    no_undo = editor.view.version.undo_to is None
    st.button("Undo", icon=":material/undo:", type="tertiary", disabled=no_undo, on_click=editor.callback(editor.undo))


def show_error_and_conflict(editor: Editor) -> None:
    with st.container(key="trouble"):
        if editor.error:
            st.error(literal(editor.error), icon=":material/error:")
        for field, refused in editor.refused.items():
            _show_refused(editor, field, refused.reason)
        if editor.conflicts:
            _show_conflict(editor, editor.conflicts[0])


def show_diagram(editor: Editor, forecast: Forecast | None) -> None:
    design = editor.proposal.design if editor.proposal else editor.design
    badges = _proposal_badges(editor) if editor.proposal else _step_badges(editor, forecast)
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown("**With this change**" if editor.proposal else "**Diagram**", width="stretch")
            st.download_button(
                "DOT",
                lambda: dot(design, badges),
                "plan.dot",
                "text/vnd.graphviz",
                on_click="ignore",
                icon=":material/download:",
                type="tertiary",
                disabled=not design.steps,
            )
        if design.steps:
            diagram(design, badges, editor.selected, editor.open_step)
        else:
            st.caption("The steps appear here, with who does each and what flows where.")


def _step_badges(editor: Editor, forecast: Forecast | None) -> dict[str, Badge]:
    """Badge each step with its own and its agents' errors and findings. The most severe sets the colour."""
    errors = Counter(problem.target for problem in editor.view.problems if problem.blocks)
    findings = Counter(finding.target for finding in editor.pending)
    reuse = forecast if forecast and editor.view.has_run else None
    badges = {}
    for step in editor.design.steps:
        notes: dict[Tone, str] = {}
        if number := sum(errors[id_] for id_ in (step.id, *step.agents)):
            notes["failed"] = count(number, "error")
        if number := sum(findings[id_] for id_ in (step.id, *step.agents)):
            notes["warning"] = count(number, "finding")
        if reuse and (redo := reuse.redo.get(step.id)):
            notes["redo"] = "To do" if redo.cause is RedoCause.NO_RESULT else f"Redo: {why_redone(redo)}"
        elif reuse and reuse.kept:
            notes["kept"] = "Kept"
        if notes:
            badges[step.id] = Badge(next(iter(notes)), " · ".join(notes.values()))
    return badges


def _proposal_badges(editor: Editor) -> dict[str, Badge]:
    changes = editor.proposal.changes if editor.proposal else []
    return {c.target: Badge("done", "New") if c.is_whole_row else Badge("redo", "Changed") for c in changes}


def _show_refused(editor: Editor, field: FormField, reason: str) -> None:
    what = f"Your edit of '{editor.design.label(field.row)}'" if field.row else "Your edit"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.error(literal(f"{what} is not saved. {reason}"), icon=":material/error:")
        key = editor.key(f"{field.form} {field.name}")
        if field.row and field.row != editor.selected:
            st.button("Correct it", key=f"correct {key}", on_click=editor.callback(editor.open_step, field.row))
        st.button("Discard it", key=f"discard {key}", on_click=editor.callback(editor.discard, field))


def _show_conflict(editor: Editor, conflict: Conflict) -> None:
    with st.container(border=True):
        st.warning(literal(f"Your edit is not saved yet. {conflict.clash}"), icon=":material/call_split:")
        st.caption("Keeping yours would change this:")
        show_changes(conflict.clash.changes)
        with st.container(horizontal=True):
            st.button("Keep mine", type="primary", on_click=editor.callback(editor.resolve, conflict, True))
            st.button("Keep theirs", on_click=editor.callback(editor.resolve, conflict, False))
