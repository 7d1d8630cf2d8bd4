"""What changed, with the words that went struck out and the words that came underlined."""

import html
import re
from collections.abc import Sequence
from difflib import SequenceMatcher

import streamlit as st

from autoagents_studio.core.views import Change

MOST_CHANGES = 100
MOST_WORDS = 3000
"""Matching words takes quadratic time, so longer texts are compared line by line."""

TEXT = "white-space: pre-wrap; overflow-wrap: anywhere; line-height: 1.55"
GONE = "background: #ef444433; text-decoration: line-through; border-radius: 3px"
NEW = "background: #22c55e33; text-decoration: underline; text-underline-offset: 3px; border-radius: 3px"


def show_changes(changes: Sequence[Change]) -> None:
    if not changes:
        st.caption("Nothing differs.")
        return
    st.html("".join(map(_entry, changes[:MOST_CHANGES])))
    if len(changes) > MOST_CHANGES:
        st.caption(f"And {len(changes) - MOST_CHANGES:,} more changes.")


def show_text_diff(before: str, after: str) -> None:
    st.html(f'<div style="{TEXT}">{marked(before, after)}</div>')


def marked(before: str, after: str) -> str:
    """HTML that reads as `before` without its insertions, and as `after` without its deletions."""
    old, new = (re.findall(r"\w+\s*|\W", text) for text in (before, after))
    by_word = max(len(old), len(new)) <= MOST_WORDS
    if not by_word:
        old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    pieces = []
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=not by_word).get_opcodes():
        gone, come = html.escape("".join(old[start:end])), html.escape("".join(new[new_start:new_end]))
        if kind == "equal":
            pieces.append(come)
        else:
            pieces += [gone and f'<del style="{GONE}">{gone}</del>', come and f'<ins style="{NEW}">{come}</ins>']
    return "".join(pieces)


def _entry(change: Change) -> str:
    return (
        '<div style="border-left: 3px solid #8885; padding-left: 0.75rem; margin-bottom: 0.75rem">'
        f'<div style="{TEXT}; font-weight: 600">{html.escape(change.summary)}</div>'
        f'<div style="{TEXT}; font-size: 0.93em">{marked(change.before, change.after)}</div></div>'
    )
