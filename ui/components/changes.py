"""Word-level diffs of design changes, the evidence for a tried change, and the repairs made to a plan."""

import html
import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

import pandas as pd
import streamlit as st

from autoagents_studio.core.text.strings import count
from autoagents_studio.core.views import Change, Evidence, Repair

from .literal_text import literal
from .paging import page_of

MAX_CHANGES = 100
CONTEXT_LINES = 2
MAX_WORDS = 3000
"""Matching words takes quadratic time, so longer texts are compared line by line."""

TEXT_STYLE = "white-space: pre-wrap; overflow-wrap: anywhere; line-height: 1.55"
DELETED_STYLE = "background: #ef444433; text-decoration: line-through; border-radius: 3px; margin-inline-end: 0.3em"
INSERTED_STYLE = "background: #22c55e33; text-decoration: underline; text-underline-offset: 3px; border-radius: 3px"
COLUMNS = {
    "Case": st.column_config.TextColumn(width="medium"),
    **{name: st.column_config.NumberColumn(format="%.0f%%", width=65) for name in ("Before", "After")},
    **{name: st.column_config.LinkColumn(display_text="Open", width=85) for name in ("Run before", "Run after")},
}
REPAIRS_PER_PAGE = 5


def show_changes(changes: Sequence[Change]) -> None:
    if not changes:
        st.caption("Nothing differs.")
        return
    st.html("".join(map(_entry, changes[:MAX_CHANGES])))
    if len(changes) > MAX_CHANGES:
        st.caption(f"And {len(changes) - MAX_CHANGES:,} more changes.")


def show_text_diff(before: str, after: str, is_brief: bool = False) -> None:
    st.html(f'<div style="{TEXT_STYLE}">{diff_html(before, after, is_brief)}</div>')


def diff_html(before: str, after: str, is_brief: bool = False) -> str:
    """An HTML diff, with deletions struck out and insertions underlined. A brief one leaves out unchanged lines."""
    old, new = (re.findall(r"\w+\s*|\W", text) for text in (before, after))
    by_word = max(len(old), len(new)) <= MAX_WORDS
    if not by_word:
        old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    pieces, start, new_start, ends = [], 0, 0, (len(old), len(new))
    for end, new_end, size in SequenceMatcher(None, old, new, autojunk=not by_word).get_matching_blocks():
        if by_word and size == 1 and 0 < end + new_end < len(old) + len(new) - 2:
            continue  # one shared word between two changes would shuffle the old and the new phrase together
        deleted, inserted = html.escape("".join(old[start:end])), html.escape("".join(new[new_start:new_end]))
        pieces.append(deleted and f'<del style="{DELETED_STYLE}">{deleted}</del>')
        pieces.append(inserted and f'<ins style="{INSERTED_STYLE}">{inserted}</ins>')
        start, new_start = end + size, new_end + size
        same = "".join(old[end:start])
        pieces.append(html.escape(_elided(same, end + new_end > 0, (start, new_start) != ends) if is_brief else same))
    return "".join(pieces)


def _elided(same: str, follows_change: bool, precedes_change: bool) -> str:
    """Keeps only the lines next to a change."""
    lines = [line for line in same.split("\n") if line.strip()]
    if len(lines) <= 2 * CONTEXT_LINES:
        return same
    before = same[: same.index(lines[0]) + len(lines[0])] + "\n" if follows_change else ""
    return before + "…" + ("\n" + same[same.rindex(lines[-CONTEXT_LINES]) :] if precedes_change else "")


def _entry(change: Change) -> str:
    return (
        '<div style="border-left: 3px solid #8885; padding-left: 0.75rem; margin-bottom: 0.75rem">'
        f'<div style="{TEXT_STYLE}; font-weight: 600">{html.escape(change.summary)}</div>'
        f'<div style="{TEXT_STYLE}; font-size: 0.93em">{diff_html(change.before, change.after)}</div></div>'
    )


def show_evidence(evidence: Evidence) -> None:
    show_changes(evidence.changes)
    on_top = ", on top of the findings before it" if evidence.follows_others else ""
    title = f"**{evidence.summary}**, of the {count(evidence.cases, 'case')} that the search used{on_top}"
    with st.expander(title, type="compact"):
        show_cases((one.title, one.before, one.run_before, one.after, one.run_after) for one in evidence.moved)


def show_cases(cases: Iterable[tuple[str, float | None, str, float | None, str]]) -> None:
    """Shows a table of cases, each as (title, score before, run before, score after, run after)."""
    rows = [
        (title, before, after, *(f"run?id={run}" if run else None for run in (run_before, run_after)))
        for title, before, run_before, after, run_after in cases
    ]
    table = pd.DataFrame(rows, columns=list(COLUMNS)).dropna(axis="columns", how="all")
    st.dataframe(table, hide_index=True, column_config=COLUMNS, placeholder="")


def show_repairs(repairs: Sequence[Repair], key: str) -> None:
    if repairs:
        with st.container(border=True, gap="xxsmall"):
            st.markdown(":small[:material/build: **The Planner's plan was repaired**]")
            for repair in page_of(repairs, key, REPAIRS_PER_PAGE):
                st.caption(literal(f"{repair.problem} {repair.remedy}"))
