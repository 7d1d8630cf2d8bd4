"""Which connection the Planner and the observers use, and how each role's model is asked."""

import streamlit as st

from autoagents_studio.core.views import Agent, Connections, Role, Roles, field_specs

from ..form import Form
from ..model_choices import options_for
from ..session import actions, explained
from ..text import literal

ROLES: dict[Role, str] = {"planner": "Planner", "observer": "Observers", "agent": "Agents"}
FIELDS = ("connection", "temperature", "reasoning")


def roles_section(connections: Connections) -> None:
    form = Form("roles")
    chosen: dict[Role, dict[str, object]] = {role: {} for role in ROLES}
    with st.expander("Who uses what", bool(connections.others) or connections.roles != Roles()):
        for role, title in ROLES.items():
            saved = getattr(connections.roles, role)
            name, *columns = st.columns((3, 3, 3, 3), vertical_alignment="bottom")
            name.markdown(f"**{title}**  \n:small[:gray[{literal(connections.model_for(role).label)}]]")
            for field, column in zip(FIELDS, columns, strict=True):
                with column:
                    chosen[role][field] = _choice(form, role, field, getattr(saved, field))
        st.caption("An agent's own row in a design can name another connection, model, temperature or effort.")
        if st.button("Save the roles"):
            with explained():
                actions().configuration.set_roles(Roles.model_validate(chosen))
                form.saved("The roles are saved.")


def _choice(form: Form, role: str, field: str, saved: object) -> object:
    options = options_for(field, saved, "The model's own")
    labels = list(options.values())
    label = st.selectbox(
        field_specs(Agent)[field].label,
        labels,
        labels.index(options[saved]),
        filter_mode=None,
        disabled=field == "connection" and (role == "agent" or len(options) == 1),
        **form.bound(f"{role} {field}", options[saved]),
    )
    return list(options)[labels.index(label)]
