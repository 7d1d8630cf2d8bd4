"""What is known of each model in use, and the form that corrects it."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from autoagents_studio.core.actions import amounts
from autoagents_studio.core.actions.profiles import ProfileView
from autoagents_studio.core.views import ModelProfile

from ..form import Form
from ..session import actions, explained, is_admin, notify
from ..text import literal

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
NOTHING_KNOWN = ModelProfile()


def profiles_section(profiles: list[ProfileView]) -> None:
    st.subheader("What the models can do" if profiles[1:] else "What the model can do", anchor=False)
    for profile in profiles:
        with st.container(border=True, gap="xsmall"):
            st.markdown(f"**{literal(profile.label)}**")
            st.caption(_summary(profile))
            if is_admin():
                with st.expander("Correct this", type="compact"), explained():
                    _correction_form(profile)


def _summary(profile: ProfileView) -> str:
    facts = [
        f"{label}: {_in_words(name, getattr(profile.in_force, name))}"
        + ("" if getattr(profile.notes.corrected, name) is None else " (corrected)")
        for name, label in LABELS.items()
    ]
    return (
        f"{' · '.join(facts)}. Unless a design sets its own, a step gets {profile.budgets.memory_tokens:,} tokens of "
        f"dynamic memory and {profile.budgets.output_tokens:,} for a reply."
    )


def _in_words(name: str, value: object) -> str:
    if value is None:
        return "not known"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return CHOICES[name][value] if name in CHOICES else f"{value:,}"


def _correction_form(profile: ProfileView) -> None:
    profiles, label, form = actions().profiles, profile.label, Form(f"profile {profile.label}")
    st.caption("An empty field stays as it was found. Steps that have begun keep their budgets.")
    typed = {}
    for column, name in zip(st.columns(4) + st.columns(4), LABELS, strict=False):
        with column:
            typed[name] = _field(form, profile, name)
    with st.container(horizontal=True):
        save = st.button("Save the corrections", key=f"correct {label}")
        if profile.notes.corrected != NOTHING_KNOWN and st.button("Remove the corrections", key=f"uncorrect {label}"):
            profiles.correct(profile.model, NOTHING_KNOWN, profile.connection)
            form.saved("The corrections are removed.")
        if profile.notes.learnt != NOTHING_KNOWN and st.button(
            "Forget what refusals taught", key=f"forget {label}", help=_lessons(profile.notes.learnt)
        ):
            profiles.forget_refusals(profile.model, profile.connection)
            notify("What refusals taught is forgotten.")
            st.rerun()
    if save:
        numbers = {name: amounts.for_field(ModelProfile, name, typed[name]) for name in typed if name not in CHOICES}
        profiles.correct(profile.model, ModelProfile.model_validate(typed | numbers), profile.connection)
        form.saved("The corrections are saved.")


def _field(form: Form, profile: ProfileView, name: str) -> Any:
    corrected, found = getattr(profile.notes.corrected, name), getattr(profile.found, name)
    placeholder = "Not known" if found is None else f"As found: {_in_words(name, found)}"
    if name not in CHOICES:
        return form.amount(LABELS[name], corrected, placeholder=placeholder)
    # Streamlit lets a choice be emptied only if the widget's own default is None, so the session holds the value.
    bound = form.bound(name, corrected)
    st.session_state.setdefault(bound["key"], corrected)
    return st.selectbox(
        LABELS[name], list(CHOICES[name]), None, CHOICES[name].__getitem__, placeholder=placeholder, **bound
    )


def _lessons(learnt: ModelProfile) -> str:
    labels = {name: field.title for name, field in ModelProfile.model_fields.items()} | LABELS
    taught = "; ".join(f"{labels[name]}: {_in_words(name, value)}" for name, value in learnt if value is not None)
    return f"For when the server has been set up anew. Requests that it refused taught this. {taught}."
