"""Choosing how much reviewing and refining a design gets."""

import streamlit as st

from autoagents_studio.core.views import Effort

EFFORTS: dict[Effort, str] = {
    "quick": "The Planner drafts alone, and each agent writes once. The fewest calls.",
    "standard": "Two observers review the team and the plan, and each step's result is checked.",
    "thorough": "More rounds of review, and agents criticise their own drafts first. The most calls.",
}


def effort_input(effort: Effort, key: str, across_pages: bool = False) -> Effort:
    return st.segmented_control(
        "Effort",
        list(EFFORTS),
        default=effort,
        required=True,
        format_func=str.capitalize,
        key=key,
        persist_state="session" if across_pages else None,
    )
