"""Keeping the page up to date. Streams and figures are redrawn in place; anything else that changes redraws it all."""

from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from autoagents_studio.core.actions.run_view import RunView

from ..polling import IDLE_SECONDS, latest
from ..progress import busy_seconds
from ..session import actions

IN_DIALOG = "run dialog is open"

Draw = Callable[[RunView], object]


class Live:
    def __init__(self, view: RunView) -> None:
        self._view = view
        self._slots: list[tuple[DeltaGenerator, Draw]] = []
        self._is_drawn = False
        st.session_state[IN_DIALOG] = False

    def slot(self, draw: Draw) -> None:
        """Reserve a container on the page for something that changes by the second."""
        self._slots.append((st.container(), draw))

    def start(self) -> None:
        job = self._view.job
        # A run that was cancelled still counts its last calls.
        every = busy_seconds(job) if job.is_active else None if job.status == "done" else IDLE_SECONDS
        st.fragment(self._poll, run_every=every)()

    def _poll(self) -> None:
        view = self._latest() if self._is_drawn else self._view
        self._is_drawn = True
        for container, draw in self._slots:
            with container, st.container():  # a container that is left empty at first could not be written to later
                draw(view)

    def _latest(self) -> RunView:
        view = latest(lambda: actions().inspection.view(self._view.job.id))
        if _redraw_key(view) != _redraw_key(self._view) and not st.session_state[IN_DIALOG]:
            st.rerun()
        return view


def suspend_redraws() -> None:
    """Redrawing the page would close the dialog that calls this. Redraws go on once it is closed."""
    st.session_state[IN_DIALOG] = True


def _redraw_key(view: RunView) -> object:
    job, progress = view.job, view.progress
    calls = job.spent.calls, job.spent.tokens, [call.id for call in progress.in_flight]
    state = job.status, job.error, job.pause_cause
    return state, job.title, job.caps, progress.questions, calls, view.controls, view.steps, view.items
