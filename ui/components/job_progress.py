"""What a job is doing this very moment: loading its model, trying again, and the replies that are streaming in."""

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

MOST_CALLS = 3
TAIL_CHARACTERS = 420
TAIL_LINES = 6
JSON_START = re.compile(r'\s*(?:```(?:json)?\s*)?(?=\{\s*(?:"|$))')
State = TypeVar("State")

IDLE_SECONDS = 3.0
"""A job that has stopped may be resumed in another tab, or from the command line."""


def busy_seconds(job: Job) -> float:
    """Between two looks at a job that is at work. Each redraw takes processor time from a model on this computer."""
    return 2.5 if job.uses_built_in_model else 0.7


def show_activity(progress: Progress) -> None:
    if progress.job.activity:
        st.info(literal(progress.job.activity), icon="spinner")
    elif failed := progress.retrying:
        opening = f"{len(failed):,} calls failed, and are" if failed[1:] else "A call failed, and is"
        st.warning(literal(f"{opening} being tried again. {failed[-1].error}"), icon=":material/sync_problem:")
    for call in progress.in_flight[:MOST_CALLS]:
        with st.container(border=True, gap="xsmall"):
            st.caption(heading(call))
            if text := tail(readable(call.partial)):
                st.text(text)
    if others := len(progress.in_flight[MOST_CALLS:]):
        st.caption(f"And {count(others, 'more call')} at work.")


def heading(call: Call) -> str:
    waited = duration(max(0, time.time() - call.started))
    return f":primary[:material/pending:] **{literal(one_line(call.speaker))}** · {literal(call.purpose)} · {waited}"


def readable(partial: str) -> str:
    """A half-written decision as lines of words. Any other text stays as it is."""
    if not (start := JSON_START.match(partial)):
        return partial
    try:
        return "\n".join(_lines("", from_json(partial[start.end() :].rstrip("`\n"), allow_partial="trailing-strings")))
    except ValueError:
        return partial


def tail(text: str) -> str:
    whole = text.strip()
    end = "\n".join(whole[-TAIL_CHARACTERS:].split("\n")[-TAIL_LINES:])
    return end if end == whole else f"… {end.lstrip()}"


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


# MERGED: Keeping a part of a page up to date with a job, and redrawing the whole page once the job has moved on.
def latest(read: Callable[[], State]) -> State:
    try:
        return read()
    except StudioError:  # it was deleted, and the whole page says so
        st.rerun()


def poll(
    drawn: State,
    read: Callable[[], State],
    stage: Callable[[State], object],
    show: Callable[[State], object],
    every: float | None,
) -> None:
    """`drawn` is what the page was drawn from. A state at another `stage` redraws all of it."""
    unshown = [drawn]

    def look() -> None:
        state = unshown.pop() if unshown else latest(read)
        if stage(state) != stage(drawn):
            st.rerun()
        show(state)

    st.fragment(look, run_every=every)()


def watch(job: Job, show: Callable[[Progress], object]) -> None:
    """Until the job stops, or one that had stopped goes on."""

    def look() -> None:
        progress = latest(lambda: actions().control.progress(job.id))
        if progress.job.status != job.status and not (progress.job.is_active and job.is_active):
            st.rerun()
        show(progress)

    st.fragment(look, run_every=busy_seconds(job) if job.is_active else IDLE_SECONDS)()
