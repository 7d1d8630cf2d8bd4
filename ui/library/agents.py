"""The Library's tab of saved agents."""

from functools import partial

import streamlit as st

from autoagents_studio.core.text import one_line
from autoagents_studio.core.views import Agent

from ..session import actions, explained
from ..text import literal
from .dialogs import delete_dialog, done, duplicate, rename_dialog
from .listing import menu, row, searchable_list

TEXTS = ("description", "profile", "goal", "constraints", "suggestions")


def agents_tab() -> None:
    if not searchable_list("agent", actions().library.agents, _agent):
        st.caption(
            "No saved agent yet. Save one from the team on a Design page. "
            "The Planner is then offered it for tasks that it fits."
        )


def _agent(agent: Agent) -> None:
    library, consequence = actions().library, "Designs that have this agent keep their copy."
    with row(f"agent-{agent.name}"):
        with st.container(gap=None):
            st.markdown(f"**{literal(agent.label)}**")
            st.caption(literal(one_line(agent.description or agent.profile or agent.goal, 120)))
        if st.button("Open", key=f"open {agent.name}"):
            _edit(agent)
        choices = {
            "Rename": lambda: rename_dialog(f"agent {agent.name}", agent.name, partial(_rename, agent)),
            "Duplicate": lambda: duplicate(partial(library.duplicate_agent, agent.name)),
            "Delete": lambda: delete_dialog(agent.label, consequence, partial(library.delete_agent, agent.name)),
        }
        menu(agent.name, choices)


def _rename(agent: Agent, name: str) -> None:
    actions().library.change_agent(agent.name, {"name": name})


@st.dialog("Saved agent", width="medium")
def _edit(agent: Agent) -> None:
    tools = list(dict.fromkeys([*actions().toolset.tools().known(), *agent.tools]))
    key = f"saved agent {agent.name}"
    with st.form(key, border=False):
        fields: dict[str, object] = {"name": st.text_input("Name", agent.name, key=f"{key} name")}
        for name in TEXTS:
            fields[name] = st.text_area(name.capitalize(), getattr(agent, name), height=68, key=f"{key} {name}")
        fields["tools"] = st.multiselect("Tools", tools, agent.tools)
        model = st.text_input("Own model", agent.model or "", placeholder="The usual one", key=f"{key} model")
        fields["model"] = model.strip() or None
        if st.form_submit_button("Save", type="primary"):
            # Sending every field would undo what another tab has saved since this one opened the agent.
            saved = agent.model_dump(mode="json")
            changed = {name: value for name, value in fields.items() if value != saved[name]}
            with explained():
                actions().library.change_agent(agent.name, changed)
                done("The agent is saved.")
