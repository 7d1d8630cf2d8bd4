"""A group of fields saved by one button. It saves exactly what is on screen, and keeps unsaved input until then.

Numbers use text fields, since a number input drops the comma of 0,25 and hides out-of-range values from the script.
"""

from typing import Any, NoReturn

import streamlit as st

from autoagents_studio.core.actions.amounts import format_amount

from ..session import notify


class Form:
    def __init__(self, name: str, variant: str = "") -> None:
        """Each variant has its own fields, and saving one variant resets them all."""
        self._name, self._variant = name, variant

    def line(self, label: str, saved: str = "", name: str = "", **options: Any) -> str:
        """A one-line text field. `name` distinguishes fields with the same label."""
        # Send the text with the next click. Otherwise the field says "Press Enter to apply", which saves nothing.
        options = {"live": "0ms", "on_change": "ignore", **self.bound(name or label, saved), **options}
        typed: str = st.text_input(label, saved, **options)
        return typed

    def secret(self, label: str, **options: Any) -> str:
        return self.line(label, type="password", autocomplete="off", **options)

    def amount(self, label: str, saved: float | None, name: str = "", **options: Any) -> str:
        return self.line(label, format_amount(saved), name, **options)

    def bound(self, name: str, saved: object) -> dict[str, Any]:
        """Widget arguments that bind it to this form. An unedited field follows values saved in another tab."""
        field = f"{self._name} {self._save_count()} {self._variant} {name}"
        number, before = st.session_state.get(field, (0, saved))
        if saved != before and st.session_state.get(f"{field} {number}", before) == before:
            number += 1
        st.session_state[field] = number, saved
        return {"key": f"{field} {number}", "persist_state": "session"}

    def saved(self, notice: str) -> NoReturn:
        """Resets the fields to the stored values, which clears secrets, then shows `notice` and reruns."""
        self.reset()
        notify(notice)
        st.rerun()

    def reset(self) -> None:
        st.session_state[f"{self._name} saves"] = self._save_count() + 1

    def _save_count(self) -> int:
        return int(st.session_state.get(f"{self._name} saves", 0))
