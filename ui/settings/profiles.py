"""What is known of each model in use, and the form that corrects it."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from autoagents_studio.core.actions.profiles import ProfileView
from autoagents_studio.core.views import ModelProfile

from ..fields import number_field
from ..session import actions, explained, is_admin, notify
from ..text import literal

LABELS = {
    "context_tokens": "Context, in tokens",
    "reply_tokens": "Longest reply, in tokens",
    "calls_at_once": "Calls at once",
    "tools": "Uses tools",
    "decisions": "Gives JSON",
    "thinks": "Thinks before it replies",
}
CHOICES: dict[str, Mapping[Any, str]] = {
    "tools": {"native": "by tool calls", "decisions": "by naming them in JSON"},
    "decisions": {
        "grammar": "held to a schema and its limits",
        "schema": "held to a schema",
        "prompt": "as the prompt asks, with no schema",
    },
    "thinks": {True: "yes", False: "no"},
}
NOTHING_KNOWN = ModelProfile()


def profiles_section(profiles: list[ProfileView]) -> None:
    st.subheader("What the models can do" if profiles[1:] else "What the model can do", anchor=False)
    for profile in profiles:
        with st.container(border=True, gap="xsmall"):
            st.markdown(f"**{literal(profile.model)}**")
            st.caption(_summary(profile))
            if is_admin():
                with st.expander("Correct this", type="compact"), explained():
                    _correction_form(profile)


def _summary(profile: ProfileView) -> str:
    facts = [
        f"{LABELS[name]}: {_in_words(name, value)}"
        + ("" if getattr(profile.notes.corrected, name) is None else " (corrected)")
        for name, value in profile.in_force
    ]
    return (
        f"{' · '.join(facts)}. Unless a design sets its own, a step gets {profile.budgets.memory_tokens:,} tokens of "
        f"dynamic memory and {profile.budgets.output_tokens:,} for a reply."
    )


def _in_words(name: str, value: object) -> str:
    if value is None:
        return "not known"
    return CHOICES[name][value] if name in CHOICES else f"{value:,}"


def _correction_form(profile: ProfileView) -> None:
    profiles, model = actions().profiles, profile.model
    with st.form(f"profile {model}", border=False):
        st.caption("An empty field stays as it was found. Steps that have begun keep their budgets.")
        columns = st.columns(3) + st.columns(3)
        typed = {}
        for column, name in zip(columns, LABELS, strict=True):
            with column:
                typed[name] = _field(profile, name)
        if st.form_submit_button("Save the corrections"):
            _save(partial(profiles.correct, model, ModelProfile.model_validate(typed)), "The corrections are saved.")
    with st.container(horizontal=True):
        if profile.notes.corrected != NOTHING_KNOWN and st.button("Remove the corrections", key=f"uncorrect {model}"):
            _save(partial(profiles.correct, model, NOTHING_KNOWN), "The corrections are removed.")
        if profile.notes.learnt != NOTHING_KNOWN and st.button(
            "Forget what refusals taught", key=f"forget {model}", help=_lessons(profile.notes.learnt)
        ):
            _save(partial(profiles.forget_refusals, model), "What refusals taught is forgotten.")


def _field(profile: ProfileView, name: str) -> object:
    corrected, found = getattr(profile.notes.corrected, name), getattr(profile.found, name)
    # With the stored value in the key, a correction that is removed or changed elsewhere gets a new widget.
    key = f"profile {profile.model} {name} {corrected}"
    placeholder = "Not known" if found is None else f"As found: {_in_words(name, found)}"
    if name not in CHOICES:
        return number_field(ModelProfile, name, corrected, key=key, placeholder=placeholder)
    # Streamlit lets a choice be emptied only if the widget's own default is None, so the session holds the value.
    st.session_state.setdefault(key, corrected)
    return st.selectbox(
        LABELS[name], list(CHOICES[name]), None, CHOICES[name].__getitem__, key=key, placeholder=placeholder
    )


def _lessons(learnt: ModelProfile) -> str:
    taught = "; ".join(f"{LABELS[name]}: {_in_words(name, value)}" for name, value in learnt if value is not None)
    return f"For when the server has been set up anew. Requests that it refused taught this. {taught}."


def _save(change: Callable[[], None], notice: str) -> None:
    change()
    notify(notice)
    st.rerun()
