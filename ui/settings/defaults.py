"""The form for the default settings of new designs and the default caps of new runs."""

import streamlit as st

from autoagents_studio.core.actions import amounts
from autoagents_studio.core.views import Defaults, Settings

from ..components.form import Form
from ..components.setting_fields import EFFORTS, effort_input, hints
from ..components.spending_fields import caps_fields
from ..session import actions, showing_errors

# Settings that an effort presets are not offered: a default for one would undo the effort chosen on the Home page.
LIMITS = {
    "parallel": "Lower it if your provider limits requests.",
    "output_tokens": "Raise it for long texts, and for models that think before they answer.",
    "memory_tokens": "How much of the earlier steps' work goes into a step's prompt.",
    "tool_turns": "How often an agent may use tools before it must answer.",
}


def defaults_section() -> None:
    configuration, form = actions().configuration, Form("defaults")
    defaults = configuration.defaults()
    st.subheader("New designs")
    with st.container(border=True):
        effort = effort_input(defaults.settings.effort, form.bound("effort", defaults.settings.effort)["key"], True)
        st.caption(EFFORTS[effort])
        with st.container(horizontal=True):
            typed = {name: _limit(form, defaults.settings, name) for name in LIMITS}
    st.subheader("New runs")
    with st.container(border=True):
        caps = caps_fields(form, defaults.caps)
        st.caption("A run pauses at a cap, and resumes when you raise it. Nothing is repeated.")
    if st.button("Save", type="primary"):
        with showing_errors():
            limits = {
                name: amounts.parse_for_field(Settings, name, text) for name, text in typed.items() if text.strip()
            }
            settings = Settings().overridden({"effort": effort, **limits})
            configuration.set_defaults(Defaults(settings=settings, caps=caps.read()))
            form.saved("The defaults are saved.")


def _limit(form: Form, settings: Settings, name: str) -> str:
    field = Settings.model_fields[name]
    options = {"placeholder": f"{field.default}, as usual", **hints(settings, name, LIMITS[name])}
    return form.amount(field.title or name, getattr(settings, name), **options)
