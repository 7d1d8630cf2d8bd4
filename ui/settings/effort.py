"""Choosing how much reviewing and refining a design gets."""

import streamlit as st

from autoagents_studio.core.design.settings import Effort

EFFORTS: dict[Effort, str] = {
    "quick": "Quick: the Planner drafts alone, and each agent writes once. The fewest calls.",
    "standard": "Standard: two observers review the team and the plan, and each step's result is checked.",
    "thorough": "Thorough: more rounds of review, and agents criticise their own drafts first. The most calls.",
}


def effort_input(effort: Effort, key: str) -> Effort:
    return st.segmented_control(
        "Effort", list(EFFORTS), default=effort, required=True, format_func=str.capitalize, key=key
    )
