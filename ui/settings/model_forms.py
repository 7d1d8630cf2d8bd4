"""The Models section of Settings: connections, each role's model options, model profiles and the request limit."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from autoagents_studio.core.actions import amounts
from autoagents_studio.core.actions.settings.model_options import ProfileView
from autoagents_studio.core.errors import BadInput
from autoagents_studio.core.views import MAIN, Agent, Connections, Limits, ModelProfile, Role, Roles, field_specs

from ..components.form import Form
from ..components.literal_text import literal
from ..components.setting_fields import options_for
from ..session import actions, is_admin, notify, showing_errors
from .connection_form import connection_form, in_use, warn_of_missing_key

ADD = ":material/add: Add another"
ROLES: dict[Role, str] = {"planner": "Planner", "observer": "Observers", "agent": "Agents"}
FIELDS = ("connection", "temperature", "reasoning")
LABELS = {
    "context_tokens": "Context, in tokens",
    "reply_tokens": "Longest reply, in tokens",
    "calls_at_once": "Calls at once",
    "tools": "Uses tools",
    "decisions": "Gives JSON",
    "thinks": "Thinks before it replies",
    "sees_pictures": "Sees pictures",
}
CHOICES: dict[str, Mapping[Any, str]] = {
    "tools": {"native": "by tool calls", "decisions": "by naming them in JSON"},
    "decisions": {
        "grammar": "held to a schema and its limits",
        "schema": "held to a schema",
        "prompt": "as the prompt asks, with no schema",
    },
    "thinks": {True: "yes", False: "no"},
    "sees_pictures": {True: "yes", False: "no"},
}
EMPTY_PROFILE = ModelProfile()


def models_section() -> None:
    connections = None
    try:
        connections = actions().configuration.connections()
        st.markdown(f":material/memory: {in_use(connections)}")
        warn_of_missing_key()
    except BadInput as error:
        st.warning(literal(str(error)), icon=":material/warning:")
    if is_admin():
        _connections()
        if connections:
            roles_section(connections)
    else:
        st.caption("Only an administrator can change models, tools and limits.")
    if connections:
        profiles_section(actions().profiles.in_use())
    if is_admin():
        _request_limit_form()


def _connections() -> None:
    names = actions().configuration.names()
    form = Form("connections", str(names))
    with st.container(border=True):
        name = st.segmented_control(
            "Connection",
            [*names, ADD],
            default=MAIN,
            required=True,
            format_func=lambda name: name if name == ADD else literal(name),
            **form.bound("shown", MAIN),
        )
        if name == ADD:
            connection_form("Ollama", name=None)
        else:
            connection_form(name=name)
        if name not in (MAIN, ADD) and st.button("Remove this connection", icon=":material/delete:", type="tertiary"):
            with showing_errors():
                actions().configuration.remove_connection(name)
                form.saved("The connection is removed.")


def _request_limit_form() -> None:
    configuration, form = actions().configuration, Form("limits")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        typed = form.amount(
            "Most requests at once to an endpoint, by all runs",
            configuration.calls_at_once(),
            placeholder="No limit",
            help="Runs share it evenly, so a big one does not hold up a small one. "
            "It applies to those that start next.",
            width=360,
        )
        save = st.button("Save the limit")
    if save:
        with showing_errors():
            configuration.set_calls_at_once(limit := amounts.parse_for_field(Limits, "calls_at_once", typed))
            form.saved("The limit is saved." if limit else "There is no limit now.")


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
            with showing_errors():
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


def profiles_section(profiles: list[ProfileView]) -> None:
    st.subheader("What the models can do" if profiles[1:] else "What the model can do", anchor=False)
    for profile in profiles:
        with st.container(border=True, gap="xsmall"):
            st.markdown(f"**{literal(profile.label)}**")
            st.caption(_summary(profile))
            if is_admin():
                with st.expander("Correct this", type="compact"), showing_errors():
                    _correction_form(profile)


def _summary(profile: ProfileView) -> str:
    facts = [
        f"{label}: {_describe(name, getattr(profile.in_force, name))}"
        + ("" if getattr(profile.notes.corrected, name) is None else " (corrected)")
        for name, label in LABELS.items()
    ]
    return (
        f"{' · '.join(facts)}. Unless a design sets its own, a step gets {profile.budgets.memory_tokens:,} tokens of "
        f"dynamic memory and {profile.budgets.output_tokens:,} for a reply."
    )


def _describe(name: str, value: object) -> str:
    if value is None:
        return "not known"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return CHOICES[name][value] if name in CHOICES else f"{value:,}"


def _correction_form(profile: ProfileView) -> None:
    profiles, label, form = actions().profiles, profile.label, Form(f"profile {profile.label}")
    st.caption("An empty field keeps the detected value. Steps that have begun keep their budgets.")
    typed = {}
    for column, name in zip(st.columns(4) + st.columns(4), LABELS, strict=False):
        with column:
            typed[name] = _field(form, profile, name)
    with st.container(horizontal=True):
        save = st.button("Save the corrections", key=f"correct {label}")
        if profile.notes.corrected != EMPTY_PROFILE and st.button("Remove the corrections", key=f"uncorrect {label}"):
            profiles.correct(profile.model, EMPTY_PROFILE, profile.connection)
            form.saved("The corrections are removed.")
        if profile.notes.learnt != EMPTY_PROFILE and st.button(
            "Forget what refusals taught", key=f"forget {label}", help=_learned_limits_help(profile.notes.learnt)
        ):
            profiles.forget_learned_limits(profile.model, profile.connection)
            notify("The learned limits are cleared.")
            st.rerun()
    if save:
        numbers = {
            name: amounts.parse_for_field(ModelProfile, name, typed[name]) for name in typed if name not in CHOICES
        }
        profiles.correct(profile.model, ModelProfile.model_validate(typed | numbers), profile.connection)
        form.saved("The corrections are saved.")


def _field(form: Form, profile: ProfileView, name: str) -> Any:
    corrected, found = getattr(profile.notes.corrected, name), getattr(profile.found, name)
    placeholder = "Not known" if found is None else f"Detected: {_describe(name, found)}"
    if name not in CHOICES:
        return form.amount(LABELS[name], corrected, placeholder=placeholder)
    # Streamlit lets a choice be cleared only if the widget's default is None, so the value goes in the session.
    bound = form.bound(name, corrected)
    st.session_state.setdefault(bound["key"], corrected)
    return st.selectbox(
        LABELS[name], list(CHOICES[name]), None, CHOICES[name].__getitem__, placeholder=placeholder, **bound
    )


def _learned_limits_help(learnt: ModelProfile) -> str:
    labels = {name: field.title for name, field in ModelProfile.model_fields.items()} | LABELS
    learned = "; ".join(f"{labels[name]}: {_describe(name, value)}" for name, value in learnt if value is not None)
    return f"Use this after reconfiguring the server. Learned from requests that it refused: {learned}."
