"""Widgets that show stored values, and follow them when they change without wiping what is being typed."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import streamlit as st

from autoagents_studio.core.design.model import Agent, Step

OnChange = Callable[[str, Any], object]
"""Gets a field's name and its new value."""


def names_of(rows: Iterable[Agent | Step]) -> dict[str, str]:
    """For each id a name that no other row has, since lists tell their entries apart by what they show."""
    ids: dict[str, str] = {}
    for row in rows:
        name, number = row.label, 1
        while name in ids:
            number += 1
            name = f"{row.label} ({number})"
        ids[name] = row.id
    return {id_: name for name, id_ in ids.items()}


class Fields:
    """Inside a form, read `values` when it is sent. Outside one, `on_change` hears of each edit."""

    def __init__(self, key: str, stored: Mapping[str, object], on_change: OnChange | None = None) -> None:
        self._key, self._stored, self._on_change = key, stored, on_change
        self.values: dict[str, object] = {}

    def line(self, name: str, label: str, **look: Any) -> None:
        self.values[name] = st.text_input(label, **self.bound(name, self._stored[name] or ""), **look)

    def text(self, name: str, label: str, **look: Any) -> None:
        self.values[name] = st.text_area(label, **self.bound(name, self._stored[name]), **{"height": 68, **look})

    def picks(self, name: str, label: str, options: Mapping[str, str], **look: Any) -> None:
        """What is stored but not among the `options` stays in the list, for the person to remove."""
        stored = self._stored[name]
        assert isinstance(stored, Sequence)
        known = {**options, **{value: value for value in stored if value not in options}}
        # The browser holds the picks by their names, so a rename must send them again.
        bound = self.bound(name, list(stored), shown=[known[value] for value in stored])
        self.values[name] = st.multiselect(label, known, format_func=lambda id_: known.get(id_, id_), **bound, **look)

    def bound(self, name: str, value: object, shown: object = None) -> dict[str, Any]:
        """The arguments that tie any widget to a field."""
        key, state = f"{self._key} {name}", st.session_state
        last_value, last_shown = state.get(f"{key} last", (None, None))
        renamed = value == last_value and shown != last_shown
        if key not in state or renamed or value not in (last_value, state[key]):
            state[key] = value
        state[f"{key} last"] = value, shown
        if (on_change := self._on_change) is None:
            return {"key": key}
        return {"key": key, "on_change": lambda: on_change(name, state[key])}
