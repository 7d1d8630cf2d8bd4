"""Saying which model is in use, and what the built-in one is good for."""

import streamlit as st

from autoagents_studio.core.views import Connections

from ..session import actions
from ..text import literal

ABOUT_BUILT_IN = (
    "It runs on this computer and needs no key, but it is small and slow: a run takes minutes, and the results are "
    "rough. For real work, connect a provider such as OpenAI, Anthropic or Gemini, or a larger model in Ollama."
)


def warn_of_missing_key() -> None:
    if provider := actions().configuration.provider_without_key():
        st.warning(f"{provider} needs an API key, and none is set. It will refuse every call.", icon=":material/key:")


def in_use(connections: Connections) -> str:
    """One line of Markdown."""
    main, usual = connections.main, connections.model_for("agent")
    if main.is_built_in:
        name = actions().configuration.built_in_name() or main.connection.built_in
        model = f"**built-in{literal(f' ({name})') if name else ''}**, which is small and slow"
    else:
        model = f"**{literal(usual.name)}** at {literal(main.host)}"
    roles = {"the Planner": connections.model_for("planner"), "the observers": connections.model_for("observer")}
    others = [f"{literal(other.label)} for {role}" for role, other in roles.items() if other.place != usual.place]
    return "; ".join([f"Model: {model}", *others])
