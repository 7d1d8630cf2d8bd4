"""What the run was given: its task and team, how they were drafted, and how the plan has changed since."""

import streamlit as st

from autoagents_studio.core.actions.notices import open_findings
from autoagents_studio.core.text import one_line

from ..changes import show_changes
from ..exchanges import show_exchanges, verbatim
from ..paging import page_of
from ..repairs import show_repairs
from ..session import actions
from ..text import ago, literal
from .page import RunPage


def show(page: RunPage) -> None:
    given, history = st.columns(2, gap="large")
    with given:
        _task_and_team(page)
    with history:
        show_repairs(actions().inspection.repairs(page.id), page.key("repairs"))
        _plan_changes(page)
        _drafting(page)


def _task_and_team(page: RunPage) -> None:
    design = page.view.design
    st.subheader("Task", anchor=False)
    verbatim(design.task)
    if design.attachments:
        st.caption(literal(f"Attached: {one_line(', '.join(item.name for item in design.attachments), 600)}"))
    if design.agents and not page.is_baseline:
        st.subheader("Team", anchor=False)
        st.caption(f"At {design.settings.effort} effort")
        for agent in page_of(design.agents, page.key("team"), 10):
            with st.container(border=True, gap="xxsmall"):
                tools = f" :gray[· {literal(', '.join(agent.tools))}]" if agent.tools else ""
                st.markdown(f"**{literal(agent.label)}**{tools}")
                st.text(one_line(f"{agent.profile} {agent.goal}", 600))


def _plan_changes(page: RunPage) -> None:
    st.subheader("Changes of plan", anchor=False)
    history = actions().inspection.plan_changes(page.id)
    if not history:
        st.caption("The plan has not changed since the run began.")
    for version, changes in page_of(history, page.key("changes"), 10):
        with st.container(border=True, gap="xsmall"):
            st.markdown(f"**{version.author}** :gray[· {ago(version.created)}]")
            st.text(version.note)
            show_changes(changes)


def _drafting(page: RunPage) -> None:
    if findings := open_findings(page.job):
        st.subheader("Findings still open", anchor=False)
        st.caption("The last review raised these, and no later one saw them put right.")
    for finding in findings:
        about = f"{page.view.design.label(finding.target)}: " if finding.target else ""
        st.warning(literal(f"{about}{finding.problem} {finding.suggestion}"), icon=":material/rule:")
    if exchanges := actions().inspection.drafting(page.id):
        st.subheader("How the team was drafted", anchor=False)
        show_exchanges(exchanges, page.key("drafting"))
