"""Selects the two runs to compare, as /compare?a=…&b=…, and starts baseline runs to compare a team with."""

import time
from contextlib import suppress
from dataclasses import dataclass

import streamlit as st

from autoagents_studio.core.errors import NotFound
from autoagents_studio.core.reports.delivery import Delivery
from autoagents_studio.core.reports.run_view import RunView
from autoagents_studio.core.text.strings import one_line
from autoagents_studio.core.views import ONE_AGENT, SINGLE_CALL, Job

from .. import routes
from ..components.click_keys import once_per_click
from ..components.literal_text import literal
from ..session import actions, showing_errors
from .work_shown import TASK_PREVIEW_WIDTH, show_task

MAX_OFFERED = 100
LAST_PAIR_KEY = "last compare"
BASELINE_NAMES = {SINGLE_CALL: "a single call", ONE_AGENT: "one agent"}


@dataclass(frozen=True)
class Side:
    name: str
    """The neutral name shown until the user has voted."""
    view: RunView
    delivery: Delivery

    @property
    def job(self) -> Job:
        return self.view.job

    @property
    def result(self) -> str | None:
        return self.delivery.result

    @property
    def is_baseline(self) -> bool:
        return self.job.is_baseline


Pair = tuple[Side, Side]


def choose() -> Pair | None:
    """Return the two runs in the URL in blind order. If two are not chosen yet, show the pickers and return None."""
    if not st.query_params:
        for name, id_ in st.session_state.get(LAST_PAIR_KEY, {}).items():
            with suppress(NotFound):  # it was deleted since the last visit
                st.query_params[name] = actions().runs.find(id_).id
    chosen: dict[str, Job] = {}
    for name in ("a", "b"):
        with showing_errors():
            if id_ := st.query_params.get(name):
                chosen[name] = actions().runs.find(id_)
    st.session_state[LAST_PAIR_KEY] = {name: job.id for name, job in chosen.items()}
    if len({job.id for job in chosen.values()}) < 2:
        _show_empty_state(chosen)
        return None
    inspection, order = actions().inspection, actions().comparisons.blind_order(chosen["a"].id, chosen["b"].id)
    first, second = (
        Side(f"Result {n}", inspection.view(id_), inspection.delivery(id_)) for n, id_ in enumerate(order, 1)
    )
    shown = (first if first.job.id == chosen["a"].id else second).view
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(literal(one_line(shown.design.task, TASK_PREVIEW_WIDTH)))
        with st.popover("Choose other runs", icon=":material/swap_horiz:"):
            _pickers(chosen)
    show_task(shown)
    if first.view.design.task != second.view.design.task:
        st.warning("These runs had different tasks. A judge sees only the one above.", icon=":material/warning:")
    elif set(first.view.design.attachments) != set(second.view.design.attachments):
        st.warning("These runs had different attachments. A judge sees only one run's.", icon=":material/warning:")
    return first, second


def _show_empty_state(chosen: dict[str, Job]) -> None:
    if not actions().library.runs(limit=1)[1]:
        st.write("Once a team has run, you can compare its result with another run's, or with a single call's.")
        routes.offer_start()
        return
    st.write("Choose two different runs, or one run to compare with a single call or one agent of the same model.")
    with st.container(width=720):
        _pickers(chosen)
    team = next((job for job in chosen.values() if not job.is_baseline), None)
    if team:
        with showing_errors():
            show_baseline_buttons(team.id)


def _pickers(chosen: dict[str, Job]) -> None:
    library = actions().library
    is_many = library.runs(limit=1)[1] > MAX_OFFERED
    words = ""
    if is_many:
        words = st.text_input("Find older runs", key="compare search", placeholder="Words of the task", type="search")
    offered = {job.id: job for job in (*library.runs(words, MAX_OFFERED)[0], *chosen.values())}
    labels = actions().runs.labels(list(offered.values()))
    for name, label in (("a", "One run"), ("b", "The other run")):
        current = chosen[name].id if name in chosen else None
        # The key includes the selection, or a late browser message would restore the previous one.
        key = f"compare {name} {current}"
        st.selectbox(
            label,
            list(offered),
            list(offered).index(current) if current else None,
            lambda id_: _picker_label(offered[id_], labels[id_]),
            key=key,
            on_change=_update_url,
            args=[name, key],
            placeholder="Choose a run",
        )


def _update_url(name: str, key: str) -> None:
    st.query_params[name] = st.session_state[key] or ""


def _picker_label(job: Job, label: str) -> str:
    """A run's label in the picker. The id distinguishes runs that are otherwise identical."""
    when = time.strftime("%d %b %H:%M", time.localtime(job.created))
    return " · ".join(filter(None, [one_line(job.title, 40), one_line(label, 60), when, job.status, job.id[:6]]))


def show_baseline_buttons(run_id: str) -> None:
    comparisons = actions().comparisons
    st.caption(
        "The same model gets the same task and attachments: in a single call, or as one agent with the team's tools "
        "and caps. You then judge the two results blind."
    )
    with st.container(horizontal=True):
        for method, name in BASELINE_NAMES.items():
            verb = "See the comparison" if comparisons.baseline_of(run_id, method) else "Compare"
            # Without a key the first click of a double click would rename the button, and the second would find none.
            if st.button(f"{verb} with {name}", key=f"baseline {method}", icon=":material/compare:"):
                routes.go("compare", a=run_id, b=once_per_click(comparisons.start_baseline, run_id, method))
