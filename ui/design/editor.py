"""One browser tab's editing state for a design: the version last seen, the selected row and unsaved edits."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from autoagents_studio.core.actions.designs.editing import Clash, Edit
from autoagents_studio.core.errors import BadInput, NotFound, StudioError
from autoagents_studio.core.views import Change, Design, Finding

from .. import routes
from ..components.click_keys import once_per_click
from ..components.literal_text import literal
from ..components.stored_fields import LiveFields, RefusedText, Watcher
from ..session import actions

MAIN_TAB = "Team and plan"


@dataclass(frozen=True, eq=False)
class Conflict:
    """An unsaved edit that clashes with one made elsewhere, and waits for the user's choice."""

    action: Callable[..., object]
    """Saves the edit. Its `overwrite` argument lists the clashing changes that it may replace."""
    clash: Clash


class FormField(NamedTuple):
    form: str
    name: str
    row: str
    """The id of the form's agent or step, or an empty string."""


class Editor:
    """Holds the callbacks' state, since Streamlit may interrupt a callback whenever it accesses `st.session_state`."""

    def __init__(self, id_: str) -> None:
        self.id = id_
        self.watcher = Watcher()
        self.selected = ""
        self.conflicts: list[Conflict] = []
        self.refused: dict[FormField, RefusedText] = {}
        self.error = ""
        self.notices: list[str] = []
        self.approved: int | None = None
        """The version to run. Set from the click on Approve until the run has started."""
        self.breakpoints: list[str] = []
        self.ids_by_name: dict[tuple[str, str], str] = {}
        """The id for every (field, name) that a table has offered, since a selection may arrive after a rename."""
        self._resets: Counter[str] = Counter()

    def load(self) -> None:
        reviews = actions().reviews
        # Read the job before the design, or a job that ends between the two reads would leave the page stale.
        job = reviews.latest_job(self.id)
        self.job_id = job.id if job else ""
        self.progress = actions().control.progress(job.id) if job else None
        self.view = actions().designs.view(self.id)
        self.design, self.seen = self.view.design, self.view.version.number
        self._known = self.design
        """The loaded design plus this tab's later edits, without edits made elsewhere that the user has not seen."""
        self._title = self.view.title
        self.findings, self.reviewed = reviews.findings(self.id), reviews.reviewed(self.id)
        self.pending = [finding for finding in self.findings if finding.is_pending]
        self.proposal = actions().proposals.waiting(self.id)
        self.stopped_request = reviews.stopped_request(self.id)
        rows = {"", *self.design.agents_by_id(), *self.design.steps_by_id()}
        self.refused = {field: text for field, text in self.refused.items() if field.row in rows}

    @property
    def has_plan(self) -> bool:
        return bool(self.design.agents and self.design.steps)

    @property
    def has_unsaved_edits(self) -> bool:
        return bool(self.conflicts or self.refused)

    @property
    def is_busy(self) -> bool:
        return bool(self.progress and self.progress.job.is_active)

    @property
    def may_start(self) -> bool:
        """Whether a drafting or review job can start. A new job would replace a pending proposal."""
        return self.has_plan and not self.is_busy and not self.proposal

    def findings_in_state(self, *states: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.state in states]

    def key(self, name: str) -> str:
        resets = self._resets[name]
        return f"{self.id} {name}" + (f" #{resets}" if resets else "")

    def reset_widget(self, name: str) -> None:
        """Give a widget a new key, which clears or closes it."""
        self._resets[name] += 1

    def edit(self, edit: Edit) -> bool:
        """Apply an edit to the design and return whether it was saved."""
        return self.save(partial(self._edit, self._known, edit))

    def rename(self, title: str) -> bool:
        if is_saved := self.save(partial(actions().designs.rename, self.id, self._title, title)):
            self._title = title
        return is_saved

    def save(self, action: Callable[..., object]) -> bool:
        """Run `action` and return whether it succeeded. A clash is queued for the user to resolve."""
        self.error = ""
        try:
            action()
        except Clash as clash:
            self.conflicts.append(Conflict(action, clash))
        except StudioError as error:
            self.error = str(error)
        else:
            return True
        return False

    def resolve(self, conflict: Conflict, keep: bool) -> None:
        if conflict in self.conflicts:
            self.conflicts.remove(conflict)
            if keep:
                self.save(partial(conflict.action, overwrite=conflict.clash.changes))

    def undo(self) -> None:
        self.seen = actions().designs.undo(self.id, self.seen)

    def start(self, work: Callable[..., str], *arguments: object, **options: object) -> None:
        """Start a drafting or review job, unless a double click or another tab has just started it."""
        once_per_click(work, self.id, *arguments, **options)

    def select(self, target: str) -> None:
        self.selected = target

    def open_step(self, step: str) -> None:
        """Select a step and switch to the tab with the plan, since the diagram can be clicked from any tab."""
        self.watcher.collect()
        self.selected = step
        st.session_state[self.key("tab")] = MAIN_TAB

    def callback(self, action: Callable[..., object], *arguments: object) -> Callable[[], None]:
        """Wrap `action` as a button's callback, which first saves pending edits and shows any error."""

        def on_click() -> None:
            self.error = ""
            self.watcher.collect()
            self.attempt(action, *arguments)

        return on_click

    def attempt(self, action: Callable[..., object], *arguments: object) -> None:
        try:
            action(*arguments)
        except StudioError as error:
            self.error = str(error)

    def fields(
        self, form: str, stored: Mapping[str, object], edit: Callable[[Design, str, Any], Design], row: str = ""
    ) -> LiveFields:
        """Widgets for a part of the design. `edit` gets the design, a field's name and its new value."""

        def save(name: str, value: object) -> bool:
            return self.edit(lambda design: edit(design, name, value))

        return self.live_fields(form, stored, save, row)

    def live_fields(
        self, form: str, stored: Mapping[str, object], save: Callable[[str, Any], bool], row: str = ""
    ) -> LiveFields:
        def save_or_keep(name: str, value: object) -> bool:
            is_saved = save(name, value)
            self.refused.pop(field := FormField(form, name, row), None)
            if self.error and isinstance(value, str):
                self.refused[field], self.error = RefusedText(value, self.error), ""
            return is_saved

        refused = {field.name: text for field, text in self.refused.items() if field.form == form}
        return LiveFields(self.key(form), stored, self.watcher, save_or_keep, refused)

    def discard(self, field: FormField) -> None:
        self.refused.pop(field, None)

    def _edit(self, known: Design, edit: Edit, overwrite: Sequence[Change] = ()) -> None:
        designs, mine = actions().designs, edit(known)
        number = designs.edit(self.id, known, lambda _: mine, overwrite)
        if known is self._known:
            self._known = mine
        if designs.version(self.id, number) == self._known:
            self.seen = number


def current_editor() -> Editor | None:
    """The editor for the design in the URL, after saving this tab's pending edits."""
    # After a run starts, the browser's Back button leads to this page with the run's id. Show that run's design.
    with suppress(BadInput):
        st.query_params["id"] = actions().runs.find(st.query_params.get("id", "")).source_id
    if (id_ := routes.current_id("design")) is None:
        return None
    editor: Editor = st.session_state.setdefault(f"editor {id_}", Editor(id_))
    editor.watcher.collect()
    try:
        editor.load()
    except NotFound as error:
        st.warning(literal(str(error)), icon=":material/search_off:")
        return None
    while editor.notices:
        st.toast(literal(editor.notices[0]))
        del editor.notices[0]
    return editor
