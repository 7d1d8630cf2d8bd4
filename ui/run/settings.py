"""Changing the settings of a stopped run, for the work that is left."""

import streamlit as st

from autoagents_studio.core.actions import amounts
from autoagents_studio.core.views import Settings

from ..design.settings import MEMORIES
from ..form import Form
from ..session import actions, explained
from ..settings.numbers import hints
from .live import suspend_redraws
from .page import RunPage

NUMBERS = ("output_tokens", "memory_tokens", "tool_turns", "step_rounds", "parallel", "plan_changes")
SWITCHES = ("verify", "self_critique", "collaborate")


def offer_change(page: RunPage, where: str) -> None:
    if st.button("Change settings", key=page.key(f"settings {where}"), icon=":material/tune:", type="tertiary"):
        _dialog(page)


@st.dialog("Change this run's settings", width="medium", on_dismiss="rerun")
def _dialog(page: RunPage) -> None:
    suspend_redraws()
    settings, form = page.view.design.settings, Form(page.key("settings"))
    usual = Settings(effort=settings.effort)
    st.write("They hold for the work that is left. Finished steps stay as they are, and no saved call is repeated.")
    numbers, switches = st.columns(2, gap="medium")
    with numbers:
        typed = {name: _number(form, settings, name, getattr(usual, name)) for name in NUMBERS}
    with switches:
        memory = settings.dynamic_memory
        chosen: dict[str, object] = {
            "dynamic_memory": st.selectbox(
                _title("dynamic_memory"),
                list(MEMORIES),
                list(MEMORIES).index(memory),
                MEMORIES.__getitem__,
                **form.bound("dynamic_memory", memory),
            )
        }
        for name in SWITCHES:
            chosen[name] = st.toggle(_title(name), getattr(settings, name), **form.bound(name, getattr(settings, name)))
    if st.button("Save", type="primary"):
        with explained():
            for name, text in typed.items():
                chosen[name] = amounts.for_field(Settings, name, text) if text.strip() else getattr(usual, name)
            changed = {name: value for name, value in chosen.items() if value != getattr(settings, name)}
            actions().steering.change_settings(page.id, changed)
            form.saved("The settings are saved. They take effect when the run goes on.")


def _number(form: Form, settings: Settings, name: str, usual: int | None) -> str:
    options = {"placeholder": f"{usual}, as usual", **hints(settings, name)}
    return form.amount(_title(name), getattr(settings, name), **options)


def _title(name: str) -> str:
    return Settings.model_fields[name].title or name
