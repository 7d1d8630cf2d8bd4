"""Widgets and options for settings: effort, numeric limits, connection, temperature and reasoning effort."""

from typing import Any, get_args

import streamlit as st

from autoagents_studio.core.views import MAIN, NOMINAL_BUDGETS, Effort, Reasoning, Settings

from ..session import actions
from .stored_fields import number_field

EFFORTS: dict[Effort, str] = {
    "quick": "The Planner drafts alone, and each agent writes once. The fewest calls.",
    "standard": "Two observers review the team and the plan, and each step's result is checked.",
    "thorough": "More rounds of review, and agents criticise their own drafts first. The most calls.",
}
TEMPERATURES = [tenths / 10 for tenths in (*range(11), 12, 15, 20)]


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


def setting_input(settings: Settings, name: str, **options: Any) -> int | None:
    return number_field(Settings, name, getattr(settings, name), **hints(settings, name), **options)


def hints(settings: Settings, name: str, help: str = "") -> dict[str, Any]:
    """A setting's help and placeholder. An empty budget shows the value derived from the model's profile."""
    if name not in NOMINAL_BUDGETS:
        return {"help": help or None}
    figure = actions().profiles.default_budget(settings, name)
    return {
        "placeholder": f"{figure:,}, from the model" if figure else "From the model",
        "help": f"{help} Leave it empty to use the model's profile.".strip(),
    }


def options_for(field: str, saved: Any, unset: str) -> dict[Any, str]:
    """Labels by value, for a role's or an agent's field. None comes first, and a non-standard saved value is kept."""
    if field == "connection":
        standard: list[Any] = [name for name in actions().configuration.names() if name != MAIN]
    else:
        standard = TEMPERATURES if field == "temperature" else list(get_args(Reasoning))
    values = [value for value in (*standard, saved) if value is not None]
    labels = {value: f"{value:g}" if isinstance(value, float) else value for value in values}
    return {None: MAIN if field == "connection" else unset, **labels}
