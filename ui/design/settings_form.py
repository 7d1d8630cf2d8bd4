"""The Settings tab: the design's title and effort, and an expander with the settings that the effort presets."""

import streamlit as st

from autoagents_studio.core.views import Design, Settings

from ..components.setting_fields import EFFORTS, setting_input
from ..components.stored_fields import LiveFields
from .editor import Editor

MEMORY_LABELS = {
    "direct": "Its inputs only",
    "digests": "Its inputs, and digests of earlier steps",
    "extract": "What a model extracts for it",
}


def show(editor: Editor) -> None:
    settings = editor.design.settings
    _show_title(editor)
    fields = editor.fields("settings", dict(settings), _with_setting)
    st.radio(
        "Effort",
        list(EFFORTS),
        list(EFFORTS).index(settings.effort),
        str.capitalize,
        captions=list(EFFORTS.values()),
        **fields.bound("effort", settings.effort),
    )
    with st.expander("More settings", key=editor.key("more settings")):
        st.caption("The effort sets their defaults. Values that you change are kept if you choose another effort.")
        numbers, switches = st.columns(2, gap="medium")
        for name, value in settings:
            if name != "effort":
                with switches if isinstance(value, bool | str) else numbers:
                    _show_setting(fields, settings, name)


def _with_setting(design: Design, name: str, value: object) -> Design:
    return design.but(settings=design.settings.overridden({name: value}))


def _show_title(editor: Editor) -> None:
    title = {"title": editor.view.title}
    editor.live_fields("title", title, lambda _, typed: editor.rename(typed)).line("title", "Title")


def _show_setting(fields: LiveFields, settings: Settings, name: str) -> None:
    field, value = Settings.model_fields[name], getattr(settings, name)
    label, bound = field.title or name, fields.bound(name, value)
    if isinstance(value, bool):
        st.toggle(label, value, **bound)
    elif not isinstance(value, str):
        setting_input(settings, name, **bound)
    else:
        st.selectbox(label, list(MEMORY_LABELS), list(MEMORY_LABELS).index(value), MEMORY_LABELS.__getitem__, **bound)
