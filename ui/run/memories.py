"""A step's three memories."""

import streamlit as st

from autoagents_studio.core.actions.inspection import StepDetail
from autoagents_studio.core.text import one_line
from autoagents_studio.core.views import Entry, MemoryPart, Step

from ..changes import show_text_diff
from ..exchanges import show_arguments, verbatim
from ..paging import page_of
from ..session import actions
from ..text import literal, prose
from .page import RunPage

ORIGINS = {
    "output": "The output of {}",
    "digest": "A digest of {}",
    "extract": "Drawn by the Action Observer from {}",
    "edited": "Written by you",
    "notice": "",
}
TURNS = {
    "thought": ("psychology", "thinks"),
    "draft": ("edit_note", "drafts"),
    "critique": ("rate_review", "criticises its draft"),
    "note": ("person", "send it back"),
    "notice": ("info", ""),
}


def dynamic(page: RunPage, step: Step, detail: StepDetail) -> None:
    if not detail.trace.memory:
        empty = "It is drawn when this step's inputs are done." if step.needs else "This step takes no other's output."
        st.caption(
            f"{empty} It is also told the task, its instruction and its attachments: Calls has the whole prompt."
        )
        return
    if detail.begun:
        st.caption("What this step is handed from earlier ones, exactly as it is sent.")
    else:
        st.caption("What this step will draw on. If it is too long, it is cut or summed up when the step starts.")
    with st.container(gap="xsmall"):
        for part in page_of(detail.trace.memory, page.key(f"memory {step.id}")):
            verbatim(part.text, _origin(page, part))


def short_term(detail: StepDetail, key: str) -> None:
    entries = detail.trace.entries
    st.caption("Drafts, tool calls and verdicts within this step." if entries else "Nothing has been said yet.")
    for index in page_of(range(len(entries)), f"{key} turns"):
        entry, (icon, deed) = entries[index], _turn(entries[index])
        with st.chat_message("assistant", avatar=f":material/{icon}:"), st.container(gap="xsmall"):
            speaker = f"**{literal(one_line(entry.speaker))}** " if entry.speaker else ""
            st.markdown(f"{speaker}{deed} :gray[· round {entry.round}]")
            if entry.kind == "tool":
                with st.expander(literal(one_line(entry.text, 70)) or "No result", type="compact"):
                    show_arguments(entry.arguments)
                    verbatim(entry.text, "Result")
            elif entry.kind == "draft":
                before = next((one for one in reversed(entries[:index]) if one.kind == "draft"), None)
                if before and st.toggle("Show what changed", key=f"{key} diff {index}"):
                    show_text_diff(before.text, entry.text)
                else:
                    prose(entry.text)
            elif entry.text:
                st.text(entry.text)


def long_term(page: RunPage, detail: StepDetail, key: str) -> None:
    if detail.long_term:
        st.caption("What the steps before this one left behind. Its dynamic memory is drawn from this.")
    else:
        st.caption("No step that leads to this one has left anything behind.")
    steps = page_of(detail.long_term, f"{key} ancestors", 10)
    results = actions().inspection.results(page.id, [step.id for step in steps])
    for step in (step for step in steps if step.id in results):
        result = results[step.id]
        with st.container(border=True, gap="xsmall"):
            st.markdown(f"**{literal(step.label)}**")
            st.text(result.digest)
            if written := [path for path, blob in result.written.items() if blob]:
                st.caption(literal(f"Files: {one_line(', '.join(written), 300)}"))
            with st.expander("Whole output", type="compact"):
                prose(result.output)
    if detail.result:
        verbatim(detail.result.digest, "The digest that this step adds")


def _origin(page: RunPage, part: MemoryPart) -> str:
    steps = page.view.steps
    names = ", ".join(f"'{steps[id_].step.label if id_ in steps else id_}'" for id_ in part.steps)
    return ORIGINS[part.kind].format(one_line(names, 300))


def _turn(entry: Entry) -> tuple[str, str]:
    """An icon, and what the speaker does, as Markdown."""
    if entry.kind == "verdict":
        return ("verified", ":green[passes it]") if entry.ok else ("gavel", ":orange[sends it back]")
    if entry.kind == "check":
        return "rule", ":green[passed]" if entry.ok else ":orange[failed]"
    if entry.kind == "comment":
        return "comment", ":green[agrees]" if entry.ok else ":orange[comments]"
    if entry.kind == "tool":
        return "build", f"uses {literal(one_line(entry.tool))}" + ("" if entry.ok else " :red[· failed]")
    icon, deed = TURNS[entry.kind]
    return icon, deed + ("" if entry.ok else " :orange[· cut off]")
