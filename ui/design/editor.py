"""One browser tab's editing state for a design: the version last seen, the selected row and unsaved edits."""

import secrets
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from autoagents_studio.core.actions.designs.editing import Clash, Edit
from autoagents_studio.core.actions.designs.gestures import GESTURES, AddAgent, Delete, Duplicate, Gesture
from autoagents_studio.core.errors import BadInput, NotFound, StudioError
from autoagents_studio.core.views import Change, Design, Finding, Json, Problem

from .. import routes
from ..canvas.component import take_gestures
from ..components.click_keys import once_per_click
from ..components.literal_text import literal
from ..components.stored_fields import LiveFields, RefusedText, Watcher
from ..session import actions

UNSAVED = "unsaved"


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


@dataclass
class Unsaved:
    """A tab's edits that wait for the user. The address names them meanwhile, so that they outlive a reload."""

    token: str
    conflicts: list[Conflict] = field(default_factory=list)
    refused: dict[FormField, RefusedText] = field(default_factory=dict)


class Approval(NamedTuple):
    version: int
    is_trial: bool = False
    up_to: str = ""


class Editor:
    """Holds the callbacks' state, since Streamlit may interrupt a callback whenever it accesses `st.session_state`."""

    def __init__(self, id_: str, unsaved: Unsaved) -> None:
        self.id = id_
        self.watcher = Watcher()
        self.selected = ""
        self.shown_finding = ""
        """Changes whenever the canvas is to open the first undecided finding."""
        self.token, self.conflicts, self.refused = unsaved.token, unsaved.conflicts, unsaved.refused
        self.error = ""
        self.notices: list[str] = []
        self.approved: Approval | None = None
        """Set from the click on Approve until the run has started."""
        self.breakpoints: list[str] = []
        self._undone: list[int] = []
        self._decided: list[tuple[int, int]] = []
        """The findings decided here, each with the version at the time. Undo reopens them before it goes back."""
        self._undone_at = 0
        """The version that the latest undo or redo made. Any later one leaves nothing to redo."""
        self._resets: Counter[str] = Counter()

    def load(self) -> None:
        reviews = actions().reviews
        # Read the job before the design, or a job that ends between the two reads would leave the page stale.
        job = reviews.latest_job(self.id)
        self._decided = [] if job and job.is_active else self._decided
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
        rows = {"", *self.design.rows_by_id()}
        for gone in [one for one in self.refused if one.row not in rows]:
            del self.refused[gone]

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

    @property
    def undecided(self) -> list[Finding]:
        return self.findings_in_state("open", "unapplied")

    @property
    def can_undo(self) -> bool:
        return self.view.version.undo_to is not None or any(version == self.seen for version, _ in self._decided)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone) and self._undone_at == self.seen

    def is_expected(self, problem: Problem) -> bool:
        """A saved team gets its material and its values when it is used, so their absence is no fault of it."""
        return self.view.row.kind == "team" and problem in self.view.missing_inputs

    def findings_in_state(self, *states: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.state in states]

    def key(self, name: str) -> str:
        resets = self._resets[name]
        return f"{self.id} {name}" + (f" #{resets}" if resets else "")

    def reset_widget(self, name: str) -> None:
        """Give a widget a new key, which clears or closes it."""
        self._resets[name] += 1

    def edit(self, edit: Edit, base: Design | None = None) -> bool:
        """Apply an edit to the design, or to the `base` that the user saw, and return whether it was saved."""
        return self.save(partial(self._edit, self._known if base in (None, self._known) else base, edit))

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
        if self._decided and self._decided[-1][0] == self.seen:
            self._decide(self._decided[-1][1], "open")
            return
        undone = [*self._undone * self.can_redo, self.seen]
        self._went_to(actions().designs.undo(self.id, self.seen), undone)

    def redo(self) -> None:
        if self.can_redo:
            self._went_to(actions().designs.restore(self.id, self.seen, self._undone[-1]), self._undone[:-1])

    def perform(self, gesture: Gesture) -> str:
        """Applies a gesture, and returns the id of the last row that it made. Refused text stays on the page."""
        rows = self._known.rows_by_id()
        self.attempt(lambda: self.edit(gesture.edit, gesture.base(self._known)))
        if self.error and gesture.typed:
            self.refused[FormField("", secrets.token_hex(4), "")] = RefusedText(gesture.typed, self.error)
            self.error = ""
        return next((id_ for id_ in reversed(self._known.rows_by_id()) if id_ not in rows), "")

    def duplicate(self, target: str) -> str:
        self.selected = self.perform(Duplicate(target=target)) or self.selected
        return self.selected

    def delete(self, target: str) -> None:
        label = self._known.label(target)
        self.perform(Delete(target=target))
        if target not in self._known.rows_by_id():
            self.notices.append(f"Deleted '{label}'. Undo brings it back.")

    def collect(self) -> None:
        """Saves what the browser has sent: the fields first, since the user left them to make a gesture."""
        before = self.error
        self.watcher.collect()
        errors = [self.error] if self.error != before else []

        def apply(kind: str, fields: Json) -> str | None:
            self.error = ""
            made = self.on_gesture(kind, fields)
            errors.append(self.error)
            return made

        take_gestures(self.key("canvas"), apply)
        self.error = " ".join(filter(None, errors)) if errors else self.error

    def on_gesture(self, kind: str, fields: Json) -> str | None:
        match kind:
            case "select":
                self.select(**fields)
            case "undo" | "redo":
                self.save(self.undo if kind == "undo" else self.redo)
            case "duplicate":
                return self.duplicate(**fields)
            case "delete":
                self.delete(**fields)
            case "decide":
                self._decide(**fields)
            case "accept_all":
                seen = [one for one in self.findings if one.id in fields["findings"]]
                self.save(partial(actions().findings.accept_all, self.id, seen))
            case "criticise":
                self.save(
                    partial(actions().findings.add, self.id, fields["target"], fields["problem"], fields["suggestion"])
                )
            case "add_saved_agent":
                saved = {agent.name: agent for agent in actions().library.saved_agents()}
                return self.perform(AddAgent(text=fields["text"], saved=saved.get(fields["text"])))
            case "paste":
                self.perform(GESTURES[kind].model_validate(fields))
                self.notices += ["Pasted into the table. Undo takes it back."] * (not self.has_unsaved_edits)
            case _:
                return self.perform(GESTURES[kind].model_validate(fields))
        return None

    def start(self, work: Callable[..., str], *arguments: object, **options: object) -> None:
        """Start a drafting or review job, unless a double click or another tab has just started it."""
        once_per_click(work, self.id, *arguments, **options)

    def select(self, target: str) -> None:
        self.selected = target

    def callback(self, action: Callable[..., object], *arguments: object) -> Callable[[], None]:
        """Wrap `action` as a button's callback, which first saves pending edits and shows any error."""

        def on_click() -> None:
            self.error = ""
            self.collect()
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
            self.refused.pop(place := FormField(form, name, row), None)
            if self.error and isinstance(value, str):
                self.refused[place], self.error = RefusedText(value, self.error), ""
            return is_saved

        refused = {place.name: text for place, text in self.refused.items() if place.form == form}
        return LiveFields(self.key(form), stored, self.watcher, save_or_keep, refused)

    def discard(self, place: FormField) -> None:
        self.refused.pop(place, None)

    def _went_to(self, version: int, undone: list[int]) -> None:
        self.seen, self._undone_at, self._undone = version, version, undone
        self._known = actions().designs.version(self.id, version)

    def _decide(self, finding: int, state: Any, reason: str = "", wording: tuple[str, str] | None = None) -> None:
        decisions, at = actions().findings, [one.id for one in self.findings].index(finding)
        seen = self.findings[at]
        if wording:
            is_saved = self.save(partial(decisions.reword, self.id, seen, *wording))
        else:
            is_saved = self.save(partial(decisions.decide, self.id, seen, state, reason))
        if is_saved:
            self._decided = [one for one in self._decided if one[1] != finding] + [(self.seen, finding)] * (
                state != "open"
            )
            self.findings[at] = actions().reviews.findings(self.id)[at]

    def _edit(self, known: Design, edit: Edit, overwrite: Sequence[Change] = ()) -> None:
        designs, mine = actions().designs, edit(known)
        number = designs.edit(self.id, known, lambda _: mine, overwrite)
        if known is self._known:
            self._known = mine
        if designs.version(self.id, number) == self._known:
            self.seen = number


@st.cache_resource(max_entries=10_000, show_spinner=False)
def _unsaved(user: object, design_id: str, token: str) -> Unsaved:
    return Unsaved(token)


def current_editor() -> Editor | None:
    """The editor for the design in the URL, after saving this tab's pending edits."""
    # After a run starts, the browser's Back button leads to this page with the run's id. Show that run's design.
    with suppress(BadInput):
        st.query_params["id"] = actions().runs.find(st.query_params.get("id", "")).source_id
    if (id_ := routes.current_id("design")) is None:
        return None
    if f"editor {id_}" not in st.session_state:
        token = st.query_params.get(UNSAVED) or secrets.token_hex(8)
        st.session_state[f"editor {id_}"] = Editor(id_, _unsaved(st.user.get("email"), id_, token))
    editor: Editor = st.session_state[f"editor {id_}"]
    editor.collect()
    try:
        editor.load()
    except NotFound as error:
        st.warning(literal(str(error)), icon=":material/search_off:")
        return None
    if not editor.has_unsaved_edits:
        st.query_params.pop(UNSAVED, None)
    elif UNSAVED not in st.query_params:
        st.query_params[UNSAVED] = editor.token
    while editor.notices:
        st.toast(literal(editor.notices[0]))
        del editor.notices[0]
    return editor
