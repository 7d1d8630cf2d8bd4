"""The form that starts an improvement: the team, the cases, the caps and the estimate."""

import streamlit as st

from autoagents_studio.core.actions.evaluations.eval_orders import EvalOrder
from autoagents_studio.core.actions.evaluations.improvements import DEFAULT_TRIES, MAX_TRIES, MIN_CASES
from autoagents_studio.core.text.strings import count

from ..components import parent_job_controls
from ..components.click_keys import once_per_click
from ..components.literal_text import literal
from ..components.spending_fields import NewJobCaps, show_estimate
from ..evaluate import data_choice
from ..session import actions, showing_errors

ABOUT = (
    f"Give it at least {MIN_CASES} cases. It runs them, reads what fell short, and tries changes to instructions, "
    "agents and checks. A change that helps comes back as a finding. Your team stays as it is until you accept one."
)


def show(team_id: str) -> None:
    st.title("Improve a team")
    st.caption(ABOUT)
    library = actions().library
    teams = library.labels(library.designs("team", limit=1_000)[0])
    if team_id and team_id not in teams:
        teams = {team_id: library.listed(team_id).title} | teams
    if not teams:
        st.info("You have no saved team yet. Save one on the Design page, or import one in the Library.")
    else:
        with st.container(border=True), showing_errors():
            first = list(teams).index(team_id) if team_id else 0
            _show_form(st.selectbox("Team", list(teams), first, teams.__getitem__, key=f"improve team {team_id}"))
    parent_job_controls.show_jobs("Your improvements", "improve", actions().improvements.listed())


def _show_form(team_id: str) -> None:
    improvements = actions().improvements
    order = data_choice.with_own_cases(EvalOrder("cases", teams=[actions().eval_orders.listed_team(team_id)]))
    if not (order.files or order.saved_cases):
        return
    tries = st.number_input(
        "Changes to try", 1, MAX_TRIES, DEFAULT_TRIES, key="tries", persist_state="session", width=170
    )
    caps = NewJobCaps("improve")
    st.caption("A cap ends the search early. Part of it is reserved for scoring the changes found.")
    plan = improvements.plan(order, tries)
    for warning in plan.warnings:
        st.warning(literal(warning.text), icon=":material/warning:")
    with st.container(horizontal=True, vertical_alignment="center"):
        start = st.button("Start", type="primary", icon=":material/play_arrow:")
        cases = f"{count(len(plan.study.cases), 'case')}, {len(plan.spec.held_out):,} of them held out"
        show_estimate(improvements.estimate(plan), f"Estimate for {cases}")
    if actions().configuration.endpoint().is_built_in:
        st.caption("The built-in model takes a minute or more for each run. You can pause at any time.")
    if start:
        caps.go_to_job("improve", id=once_per_click(improvements.start, plan, caps.read()))
