"""Saying which model is in use, and what the built-in one is good for."""

import streamlit as st

from autoagents_studio.core.views import Endpoint

from ..session import actions
from ..text import literal

ABOUT_BUILT_IN = (
    "It runs on this computer and needs no key, but it is small and slow: a run takes minutes, and the results are "
    "rough. For real work, connect a provider such as OpenAI, Anthropic or Gemini, or a larger model in Ollama."
)


def warn_of_missing_key() -> None:
    if provider := actions().configuration.provider_without_key():
        st.warning(f"{provider} needs an API key, and none is set. It will refuse every call.", icon=":material/key:")


def in_use(endpoint: Endpoint) -> str:
    """One line of Markdown."""
    chosen = endpoint.connection
    if endpoint.is_built_in:
        name = actions().configuration.built_in_name() or chosen.built_in
        return f"Model: **built-in{literal(f' ({name})') if name else ''}**, which is small and slow"
    roles = {"the Planner": chosen.planner_model, "the observers": chosen.observer_model}
    others = "".join(f", {literal(model)} for {role}" for role, model in roles.items() if model)
    return f"Model: **{literal(chosen.model)}**{others} at {literal(endpoint.host)}"
