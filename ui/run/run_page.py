"""The Run page's state for one render, and the polling that keeps the page up to date."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from autoagents_studio.core.errors import BadInput, StudioError
from autoagents_studio.core.reports.delivery import Delivery
from autoagents_studio.core.reports.notices import why_redone
from autoagents_studio.core.reports.run_view import RunView
from autoagents_studio.core.views import Caps, Job, step_of

from ..components.click_keys import once_per_click
from ..components.job_progress import IDLE_SECONDS, active_poll_interval, latest
from ..components.literal_text import literal
from ..session import actions

ERROR_KEY = "run fault"
IN_DIALOG_KEY = "run dialog is open"
TRACE_SAVED_SECONDS = 1
"""A step's memory is saved just after its request is sent, so a call of this age redraws the page once more."""

Draw = Callable[[RunView], object]


@dataclass(frozen=True)
class RunPage:
    view: RunView

    @property
    def job(self) -> Job:
        return self.view.job

    @property
    def id(self) -> str:
        return self.job.id

    @property
    def is_baseline(self) -> bool:
        return self.job.is_baseline

    @property
    def is_final(self) -> bool:
        return self.job.status in ("done", "cancelled")

    @property
    def can_resume(self) -> bool:
        return self.job.status in ("paused", "failed")

    @property
    def at_breakpoint(self) -> list[str]:
        """The ids of the steps that wait at a breakpoint."""
        questions = self.view.progress.questions
        return list(dict.fromkeys(step_of(question.step) for question in questions if question.kind == "breakpoint"))

    @property
    def is_asking(self) -> bool:
        return bool(self.view.progress.unanswered)

    @property
    def is_capped(self) -> bool:
        return self.job.is_capped

    @cached_property
    def delivery(self) -> Delivery:
        return actions().inspection.delivery(self.id)

    @cached_property
    def earlier(self) -> str:
        """The id of the run that this one came from, or an empty string if that no longer exists."""
        with suppress(BadInput):
            return actions().runs.find(self.job.origin_id).id
        return ""

    @cached_property
    def redone(self) -> dict[str, str]:
        """The steps to be done again, each with the reason."""
        reasons = {} if self.is_final else actions().inspection.redone(self.id)
        return {step: why_redone(redo, self.view.controls.steering.get(step)) for step, redo in reasons.items()}

    @cached_property
    def selected(self) -> str:
        """The step or item in the URL. Defaults to the step that most needs attention."""
        steps = self.view.steps
        if self.view.find(picked := st.query_params.get("step", "")):
            return picked
        if step_of(picked) in steps:  # the item is no longer in the step's list
            return step_of(picked)
        for status in ("waiting", "failed", "running", "pending"):
            if found := next((id_ for id_, state in steps.items() if state.status == status), None):
                return found
        return next(reversed(steps), "")

    def key(self, name: str) -> str:
        return f"run {self.id} {name}"

    def resume(self, one_step: bool = False, caps: Caps | None = None) -> None:
        """Resume the run, and clear the selected step so that the page follows the run again."""
        once_per_click(actions().runs.resume, self.id, one_step, caps)
        st.query_params.pop("step", None)


def find_run_page(run_id: str | None) -> RunPage | None:
    try:
        return RunPage(actions().inspection.view(run_id)) if run_id else None
    except BadInput as error:
        st.session_state.pop("last run", None)
        st.warning(literal(str(error)), icon=":material/search_off:")
        return None


@contextmanager
def acting() -> Iterator[None]:
    """Wrap the action of a button that has no space for an error. Reruns the page, with any error at the top."""
    try:
        yield
    except StudioError as error:
        st.session_state[ERROR_KEY] = str(error)
    st.rerun()


class Live:
    """Polls the run. Streams and totals are redrawn in place; any other change reruns the whole page."""

    def __init__(self, view: RunView) -> None:
        self._view, self._drawn = view, _redraw_key(view)
        self._slots: list[tuple[DeltaGenerator, Draw]] = []
        self._senders: list[Draw] = []
        self._is_drawn = False
        st.session_state[IN_DIALOG_KEY] = False

    def slot(self, draw: Draw) -> None:
        """Reserve a container that `draw` refreshes on every poll."""
        self._slots.append((st.container(), draw))

    def send(self, draw: Draw) -> None:
        """Call `draw` on every poll, within the fragment, which is the only place where it may mount a component."""
        self._senders.append(draw)

    def start(self) -> None:
        job = self._view.job
        # A cancelled run is still polled, since its last calls are counted later.
        every = active_poll_interval(job) if job.is_active else None if job.status == "done" else IDLE_SECONDS
        st.fragment(self._poll, run_every=every)()

    def _poll(self) -> None:
        view = self._latest() if self._is_drawn else self._view
        self._is_drawn = True
        for container, draw in self._slots:
            with container, st.container():  # an initially empty container cannot be written to later
                draw(view)
        for draw in self._senders:
            draw(view)

    def _latest(self) -> RunView:
        view = latest(lambda: actions().inspection.view(self._view.job.id))
        if _redraw_key(view) != self._drawn and not st.session_state[IN_DIALOG_KEY]:
            st.rerun()
        return view


def suspend_redraws() -> None:
    """Stop full reruns until the calling dialog is closed, since a rerun would close it."""
    st.session_state[IN_DIALOG_KEY] = True


def _redraw_key(view: RunView) -> object:
    job, progress = view.job, view.progress
    in_flight = [(call.id, time.time() - call.started > TRACE_SAVED_SECONDS) for call in progress.in_flight]
    calls = job.spent.calls, job.spent.tokens, in_flight
    state = job.status, job.error, job.pause_cause
    return state, job.title, job.caps, progress.questions, calls, view.controls, view.steps, view.items
