"""Fields that a button saves together. What it saves is what is on screen, and until then nothing typed is lost.

Numbers are typed as plain text, since a number box drops the comma of 0,25 and hides a value out of range from the
script.
"""

from typing import Any, NoReturn

import streamlit as st

from autoagents_studio.core.actions.amounts import written

from ..session import notify


class Form:
    def __init__(self, name: str, variant: str = "") -> None:
        """Each variant has fields of its own, and saving one starts them all again."""
        self._name, self._variant = name, variant

    def line(self, label: str, saved: str = "", name: str = "", **options: Any) -> str:
        """`name` tells apart fields that have the same label."""
        # The text goes along with the next click. Otherwise the field says "Press Enter to apply", which saves nothing.
        options = {"live": "0ms", "on_change": "ignore", **self.bound(name or label, saved), **options}
        typed: str = st.text_input(label, saved, **options)
        return typed

    def secret(self, label: str, **options: Any) -> str:
        return self.line(label, type="password", autocomplete="off", **options)

    def amount(self, label: str, saved: float | None, name: str = "", **options: Any) -> str:
        return self.line(label, written(saved), name, **options)

    def bound(self, name: str, saved: object) -> dict[str, Any]:
        """The arguments that make any widget a field. One that was not touched follows what another tab saves."""
        field = f"{self._name} {self._saves()} {self._variant} {name}"
        number, before = st.session_state.get(field, (0, saved))
        if saved != before and st.session_state.get(f"{field} {number}", before) == before:
            number += 1
        st.session_state[field] = number, saved
        return {"key": f"{field} {number}", "persist_state": "session"}

    def saved(self, notice: str) -> NoReturn:
        """The fields start again from what is stored, which also empties those that held a secret."""
        self.reset()
        notify(notice)
        st.rerun()

    def reset(self) -> None:
        st.session_state[f"{self._name} saves"] = self._saves() + 1

    def _saves(self) -> int:
        return int(st.session_state.get(f"{self._name} saves", 0))
