"""Widgets bound to stored values, and the tracking that saves every edit made in them."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import streamlit as st
from annotated_types import Ge, Le
from pydantic import BaseModel

from autoagents_studio.core.views import Agent, Step, field_specs, fingerprint

from .literal_text import literal

Height = int | Literal["content"]
Handler = Callable[[Any, Any], object]
"""Called with a widget's new and previous values. Returns a truthy value if it saved the new one."""
WATCHER = "latest watcher"


def names_of(rows: Iterable[Agent | Step]) -> dict[str, str]:
    """A unique display name for each row id, since list widgets identify entries by their label."""
    ids: dict[str, str] = {}
    for row in rows:
        name, number = row.label, 1
        while name in ids:
            number += 1
            name = f"{row.label} ({number})"
        ids[name] = row.id
    return {id_: name for name, id_ in ids.items()}


def widget_arguments(row: type[Agent | Step], name: str) -> dict[str, Any]:
    """The `Fields` widget arguments (label, placeholder, help) from a field's declaration."""
    spec = field_specs(row)[name]
    return {"name": name, "label": spec.label, "placeholder": spec.placeholder or None, "help": spec.help}


def number_field(form: type[BaseModel], name: str, value: int | None, **widget_options: Any) -> int | None:
    """A number input with the field's declared label and bounds. An optional one can be cleared, and needs a `key`."""
    field = form.model_fields[name]
    if field.default is None:
        # Streamlit lets a number be cleared only if the widget's default is None, so the value goes in the session.
        st.session_state.setdefault(widget_options["key"], value)
        value = None
    minimum: Any = next(limit.ge for limit in field.metadata if isinstance(limit, Ge))
    maximum: Any = next(limit.le for limit in field.metadata if isinstance(limit, Le))
    number: int | None = st.number_input(field.title or name, minimum, maximum, value, **widget_options)
    return number


class Watcher:
    """Finds edits by comparing each widget with its previous value.

    A widget's own callback is not enough: the next edit interrupts the script, callbacks included, and Streamlit
    does not call one twice. It may interrupt at any use of `st.session_state`, so handlers do not use that.
    """

    def __init__(self) -> None:
        self._watched: dict[str, tuple[Any, Handler]] = {}
        self._lock = threading.RLock()
        self.saved: dict[str, object] = {}
        """Values saved from each widget since it was last drawn, by key."""

    def watch(self, key: str, value: object, handler: Handler) -> None:
        st.session_state[WATCHER] = self
        with self._lock:
            self._watched[key] = self._watched.get(key, (value,))[0], handler

    def collect(self) -> None:
        for key in list(self._watched):
            is_shown, value = key in st.session_state, st.session_state.get(key)
            with self._lock:
                if (watched := self._watched.pop(key, None)) and is_shown:
                    before, handler = watched
                    self._watched[key] = value, handler
                    if value != before and handler(value, before):
                        self.saved[key] = value


def collect_edits() -> None:
    """Saves pending edits. Runs on every page, since navigation can interrupt the run that would have saved them."""
    if watcher := st.session_state.get(WATCHER):
        watcher.collect()


class Fields:
    """Widgets for stored values. Inside a form, read `values` on submit."""

    def __init__(self, key: str, stored: Mapping[str, object]) -> None:
        self._key, self._stored = key, stored
        self.values: dict[str, object] = {}

    def line(self, name: str, label: str, **widget_options: Any) -> None:
        value = str(self._stored[name] or "")
        self.values[name] = st.text_input(label, value, **self.bound(name, value), **widget_options)

    def text(self, name: str, label: str, height: Height = 68, **widget_options: Any) -> None:
        value = str(self._stored[name])
        self.values[name] = st.text_area(label, value, height, **self.bound(name, value), **widget_options)

    def choice(self, name: str, label: str, options: Mapping[Any, str], **widget_options: Any) -> None:
        """A select box. None is represented as "", since Streamlit treats None as no selection."""
        labels = {"" if value is None else value: shown for value, shown in options.items()}
        value = "" if self._stored[name] is None else self._stored[name]
        bound = self.bound(name, value)
        self.values[name] = st.selectbox(
            label, list(labels), list(labels).index(value), labels.__getitem__, **bound, **widget_options
        )

    def switch(self, name: str, label: str) -> None:
        value = bool(self._stored[name])
        self.values[name] = st.toggle(label, value, **self.bound(name, value))

    def button(self, name: str, label: str, icon: str, disabled: bool = False) -> None:
        """Sets `name` when it is pressed. A form can hold no such button, so there this draws nothing."""

    def picks(self, name: str, label: str, options: Mapping[str, str], **widget_options: Any) -> list[str]:
        """A multiselect. Stored values missing from `options` stay listed, so the user can remove them."""
        stored = self._stored[name]
        assert isinstance(stored, Sequence)
        known = {**options, **{value: value for value in stored if value not in options}}
        # The browser tracks selections by label, so a rename must send them again.
        bound = self.bound(name, list(stored), shown=[known[value] for value in stored])
        picked = self.values[name] = st.multiselect(
            label,
            list(known),
            list(stored),
            lambda id_: known.get(id_, id_),
            select_all=False,
            **bound,
            **widget_options,
        )
        return picked

    def bound(self, name: str, value: object, shown: object = None) -> dict[str, Any]:
        """Widget arguments that bind it to a field. A value that was changed elsewhere gets a new widget.

        Reusing the old widget would let a late message from the browser restore the old value.
        """
        field = f"{self._key} {name}"
        number, last_value, last_shown = st.session_state.get(field, (0, value, shown))
        last_value = self._saved().pop(f"{field} _r{number}", last_value)
        renamed = value == last_value and shown != last_shown
        if renamed or value not in (last_value, st.session_state.get(f"{field} _r{number}")):
            number += 1
        st.session_state[field] = number, value, shown
        return {"key": f"{field} _r{number}"}  # typed_text.js identifies a field by the part before `_r`

    def _saved(self) -> dict[str, object]:
        return {}


@dataclass(frozen=True)
class RefusedText:
    """Text that could not be saved. It stays in its field, with the reason, until it is corrected or discarded."""

    text: str
    reason: str


class LiveFields(Fields):
    """Fields that save each edit when they lose focus."""

    def __init__(
        self,
        key: str,
        stored: Mapping[str, object],
        watcher: Watcher,
        save: Callable[[str, Any], object],
        refused: Mapping[str, RefusedText],
    ) -> None:
        super().__init__(key, {**stored, **{name: one.text for name, one in refused.items()}})
        self._watcher, self._save, self._refused = watcher, save, refused

    def line(self, name: str, label: str, **widget_options: Any) -> None:
        super().line(name, label, **widget_options)
        self._show_refusal(name)

    def text(self, name: str, label: str, height: Height = 68, **widget_options: Any) -> None:
        super().text(name, label, height, **widget_options)
        self._show_refusal(name)

    def button(self, name: str, label: str, icon: str, disabled: bool = False) -> None:
        def press() -> None:
            self._watcher.collect()
            self._save(name, True)

        # The key changes with the stored values, so that a second click cannot act on what has moved into this place.
        key = f"{self._key} {name} {fingerprint(list(self._stored.values()))}"
        st.button(f":material/{icon}:", key=key, help=label, type="tertiary", disabled=disabled, on_click=press)

    def _show_refusal(self, name: str) -> None:
        if refused := self._refused.get(name):
            with st.container(key=f"refused {self._key} {name}"):  # typed_text.js looks for it after the field
                st.markdown(f":small[:red[:material/error: Not saved. {literal(refused.reason)}]]")

    def bound(self, name: str, value: object, shown: object = None) -> dict[str, Any]:
        bound = super().bound(name, value, shown)
        self._watcher.watch(bound["key"], value, lambda new, _: self._save(name, new))
        return {**bound, "on_change": self._watcher.collect}

    def _saved(self) -> dict[str, object]:
        """Values saved since the last draw. If such an edit is undone first, its widget must show the stored value."""
        return self._watcher.saved
