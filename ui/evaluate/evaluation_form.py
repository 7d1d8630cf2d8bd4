"""The form that sets up an evaluation, shows its estimate and starts it."""

from dataclasses import replace

import streamlit as st

from autoagents_studio.core.actions.evaluations.eval_orders import MAX_TASKS, MAX_TEAMS, EvalOrder, Team
from autoagents_studio.core.text.strings import count
from autoagents_studio.core.views import AUTOAGENTS, EXPERIMENTS, MAX_SIZE, Experiment

from ..components.click_keys import once_per_click
from ..components.literal_text import literal
from ..components.setting_fields import effort_input
from ..components.spending_fields import NewJobCaps, show_estimate
from ..session import actions
from . import data_choice

SLOW = "The built-in model takes minutes for each team's run. You can pause at any time, and read the results so far."
SIZE = "The documents and sheets are this many times as long. At 1, a task's documents are about 5,000 tokens."


def show() -> None:
    name = st.pills(
        "Experiment",
        list(EXPERIMENTS),
        default=next(iter(EXPERIMENTS)),
        required=True,
        format_func=lambda name: EXPERIMENTS[name].title,
        key="eval experiment",
        persist_state="session",
        label_visibility="collapsed",
        wrap=True,
    )
    experiment, order = EXPERIMENTS[name], EvalOrder(name)
    st.write(experiment.about)
    if experiment.takes_data:
        order = (
            replace(order, files=data_choice.public_data_files(experiment))
            if experiment.data_sets
            else data_choice.with_own_cases(order)
        )
        if not (order.files or order.saved_cases):
            return
    order = _with_tasks_and_effort(experiment, _with_methods(experiment, order))
    defaults = actions().configuration.defaults()
    caps = NewJobCaps("eval")
    if experiment.methods and not (order.methods or order.teams):
        st.caption("Choose at least one method.")
        return
    study = actions().eval_orders.study(replace(order, settings={"parallel": defaults.settings.parallel}))
    for warning in actions().eval_orders.warnings(order, study):
        st.warning(literal(warning.text), icon=":material/warning:")
    with st.container(horizontal=True, vertical_alignment="center"):
        start = st.button("Start", type="primary", icon=":material/play_arrow:")
        show_estimate(actions().eval_orders.estimate(study), f"Estimate for {count(len(study.cases), 'task')}")
    if actions().configuration.endpoint().is_built_in:
        st.caption(SLOW)
    if start:
        caps.go_to_job("evaluate", id=once_per_click(actions().evaluations.start, study, caps.read()))


def _with_methods(experiment: Experiment, order: EvalOrder) -> EvalOrder:
    if experiment.takes_teams:
        return replace(order, teams=_teams(), methods=experiment.methods)
    if not (offered := [method for method in experiment.methods if method not in experiment.required_methods]):
        return order
    methods = st.pills(
        experiment.methods_label,
        offered,
        selection_mode="multi",
        default=offered,
        format_func=experiment.method_title,
        key=f"eval methods {experiment.name}",
        persist_state="session",
        wrap=True,
    )
    return replace(order, methods=methods)


def _with_tasks_and_effort(experiment: Experiment, order: EvalOrder) -> EvalOrder:
    name, suggested = experiment.name, experiment.suggested_limit
    with st.container(horizontal=True):
        if not experiment.has_one_task:
            limit = st.number_input(
                "Tasks, at most",
                1,
                MAX_TASKS,
                suggested,
                key=f"eval limit {name}",
                persist_state="session",
                placeholder="All",
                width=170,
            )
            start = st.number_input("First task", 0, key=f"eval start {name}", persist_state="session", width=170)
            order = replace(order, start=start, limit=limit)
        if experiment.is_generated:
            seed = st.number_input("Seed", 0, key="eval seed", persist_state="session", width=130)
            size = st.number_input("Size", 1, MAX_SIZE, key="eval size", help=SIZE, persist_state="session", width=130)
            order = replace(order, seed=seed, size=size)
        effort = None
        if AUTOAGENTS in experiment.methods:
            effort = effort_input(experiment.effort, f"eval effort {experiment.effort}", across_pages=True)
    return replace(order, effort=effort)


def _teams() -> list[Team]:
    library = actions().library
    saved = library.labels(library.designs("team", limit=1_000)[0])
    if not saved:
        st.caption("You have no saved team yet, so only the single call will run. Save one on the Design page.")
        return []
    chosen = st.multiselect(
        "Teams to compare with a single call",
        list(saved),
        list(saved)[:1],
        saved.__getitem__,
        key="eval teams",
        max_selections=MAX_TEAMS,
    )
    return [actions().eval_orders.team(id_) for id_ in chosen]
