"""What the run was given: its task and team, how they were drafted, and how the plan has changed since."""

import streamlit as st

from autoagents_studio.core.actions.inspection import open_findings
from autoagents_studio.core.text import one_line

from ..changes import show_changes
from ..exchanges import show_exchanges, verbatim
from ..paging import page_of
from ..session import actions
from ..text import ago, literal
from .scene import Scene


def show(scene: Scene) -> None:
    given, history = st.columns(2, gap="large")
    with given:
        _task_and_team(scene)
    with history:
        _plan_changes(scene)
        _drafting(scene)


def _task_and_team(scene: Scene) -> None:
    design = scene.view.design
    st.subheader("Task", anchor=False)
    verbatim(design.task)
    if design.attachments:
        st.caption(literal(f"Attached: {one_line(', '.join(item.name for item in design.attachments), 600)}"))
    if design.agents and not scene.is_single_call:
        st.subheader("Team", anchor=False)
        st.caption(f"At {design.settings.effort} effort")
        for agent in page_of(design.agents, scene.key("team"), 10):
            with st.container(border=True, gap="xxsmall"):
                tools = f" :gray[· {literal(', '.join(agent.tools))}]" if agent.tools else ""
                st.markdown(f"**{literal(agent.label)}**{tools}")
                st.text(one_line(f"{agent.profile} {agent.goal}", 600))


def _plan_changes(scene: Scene) -> None:
    st.subheader("Changes of plan", anchor=False)
    history = actions().inspection.plan_changes(scene.id)
    if not history:
        st.caption("The plan has not changed since the run began.")
    for stamp, changes in page_of(history, scene.key("changes"), 10):
        with st.container(border=True, gap="xsmall"):
            st.markdown(f"**{stamp.author}** :gray[· {ago(stamp.created)}]")
            st.text(stamp.note)
            show_changes(changes)


def _drafting(scene: Scene) -> None:
    if findings := open_findings(scene.job):
        st.subheader("Findings still open", anchor=False)
        st.caption("The last review raised these, and no later one saw them put right.")
    for finding in findings:
        about = f"{scene.view.design.label(finding.target)}: " if finding.target else ""
        st.warning(literal(f"{about}{finding.problem} {finding.suggestion}"), icon=":material/rule:")
    if exchanges := actions().inspection.drafting(scene.id):
        st.subheader("How the team was drafted", anchor=False)
        show_exchanges(exchanges, scene.key("drafting"))
