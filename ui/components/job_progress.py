"""A job's live activity (model loading, retries, streaming replies), and the polling that refreshes the page."""

import re
import time
from collections.abc import Callable, Iterator
from typing import TypeVar

import streamlit as st
from pydantic_core import from_json

from autoagents_studio.core.errors import StudioError
from autoagents_studio.core.reports.run_view import Progress
from autoagents_studio.core.text.strings import count, duration, one_line
from autoagents_studio.core.views import Call, Job

from ..session import actions
from .literal_text import literal

MAX_CALLS = 3
TAIL_CHARACTERS = 420
TAIL_LINES = 6
JSON_START = re.compile(r'\s*(?:```(?:json)?\s*)?(?=\{\s*(?:"|$))')
State = TypeVar("State")

IDLE_SECONDS = 3.0
"""The poll interval for a stopped job, which another tab or the command line may resume."""


def active_poll_interval(job: Job) -> float:
    """The poll interval for an active job. Longer for the built-in model, since redraws compete with it for CPU."""
    return 2.5 if job.uses_built_in_model else 0.7


def show_activity(progress: Progress) -> None:
    if progress.job.activity:
        st.info(literal(progress.job.activity), icon="spinner")
    elif failed := progress.retrying:
        opening = f"{len(failed):,} calls failed, and are" if failed[1:] else "A call failed, and is"
        st.warning(literal(f"{opening} being tried again. {failed[-1].error}"), icon=":material/sync_problem:")
    for call in progress.in_flight[:MAX_CALLS]:
        with st.container(border=True, gap="xsmall"):
            st.caption(heading(call))
            if text := tail(readable_reply(call.partial)):
                st.text(text)
    if others := len(progress.in_flight[MAX_CALLS:]):
        st.caption(f"And {count(others, 'more call')} in progress.")


def heading(call: Call) -> str:
    waited = duration(max(0, time.time() - call.started))
    return f":primary[:material/pending:] **{literal(one_line(call.speaker))}** · {literal(call.purpose)} · {waited}"


def readable_reply(partial: str) -> str:
    """Formats a partial JSON reply as `Name: value` lines. Other text is returned unchanged."""
    if not (start := JSON_START.match(partial)):
        return partial
    try:
        return "\n".join(_lines("", from_json(partial[start.end() :].rstrip("`\n"), allow_partial="trailing-strings")))
    except ValueError:
        return partial


def tail(text: str) -> str:
    stripped = text.strip()
    end = "\n".join(stripped[-TAIL_CHARACTERS:].split("\n")[-TAIL_LINES:])
    return end if end == stripped else f"… {end.lstrip()}"


def _lines(name: str, value: object) -> Iterator[str]:
    if isinstance(value, dict):
        for field, inner in value.items():
            yield from _lines(field, inner)
    elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
        for item in value:
            yield from _lines(name, item)
    elif name != "id" and value not in (None, "", []):
        words = ", ".join(map(str, value)) if isinstance(value, list) else value
        yield f"{name.replace('_', ' ').capitalize()}: {words}"


def latest(read: Callable[[], State]) -> State:
    try:
        return read()
    except StudioError:  # the job was deleted, which a full rerun reports
        st.rerun()


def poll(
    drawn: State,
    read: Callable[[], State],
    stage: Callable[[State], object],
    show: Callable[[State], object],
    every: float | None,
) -> None:
    """Refreshes a fragment with `read()`. Reruns the whole page once `stage` differs from that of `drawn`."""
    unshown = [drawn]

    def refresh() -> None:
        state = unshown.pop() if unshown else latest(read)
        if stage(state) != stage(drawn):
            st.rerun()
        show(state)

    st.fragment(refresh, run_every=every)()


def watch(job: Job, show: Callable[[Progress], object]) -> None:
    """Refreshes a job's progress, and reruns the whole page when the job stops or resumes."""

    def refresh() -> None:
        progress = latest(lambda: actions().control.progress(job.id))
        if progress.job.status != job.status and not (progress.job.is_active and job.is_active):
            st.rerun()
        show(progress)

    st.fragment(refresh, run_every=active_poll_interval(job) if job.is_active else IDLE_SECONDS)()
