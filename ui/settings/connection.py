"""Choosing a provider and its models, trying them out, and saving the choice."""

from contextlib import suppress

import streamlit as st

from autoagents_studio.core.errors import BadInput
from autoagents_studio.core.text import duration
from autoagents_studio.core.views import PROVIDERS, Connection, Provider

from ..session import actions, explained, notify
from ..text import literal
from .in_use import ABOUT_BUILT_IN

BUILT_IN = Provider("Built-in", "", ABOUT_BUILT_IN)
OTHER = Provider("Other", "", "Any endpoint that speaks OpenAI's Chat Completions. Its address usually ends in /v1.")
CHOICES = {provider.name: provider for provider in (BUILT_IN, *PROVIDERS, OTHER)}
KEY_NOTES = {
    "saved": "A key is saved for this address. Type another to replace it.",
    "environment": "OPENAI_API_KEY in the environment is used for this address.",
    "": "Sent to this address only.",
}


def connection_form(suggested: str = "") -> None:
    configuration = actions().configuration
    if names := configuration.overrides():
        st.info(
            literal(f"The environment sets {' and '.join(names)}, which overrides what is saved here. ")
            + "To choose freely, start the app without that.",
            icon=":material/terminal:",
        )
    current = configuration.to_edit()
    own = _provider_of(current.url)
    provider = CHOICES[st.pills("Provider", list(CHOICES), default=suggested or own.name, required=True, wrap=True)]
    st.caption(literal(provider.hint))
    if provider is BUILT_IN:
        _built_in(current)
    else:
        blank = Connection(url=provider.url, built_in=current.built_in, prices=current.prices)
        # Fields belong to one provider, so a key typed for one never goes to the next. Saving empties them.
        _endpoint(current if provider is own else blank, f"{provider.name} {st.session_state.get('connections', 0)}")


def _provider_of(url: str) -> Provider:
    if ".openai.azure.com/" in url:
        return CHOICES["Azure"]
    return next((provider for provider in CHOICES.values() if provider.url == url), OTHER)


def _built_in(current: Connection) -> None:
    configuration = actions().configuration
    known = ["", *configuration.built_in_models()]
    options = list(dict.fromkeys([*known, current.built_in]))
    choice = st.selectbox(
        "Built-in model",
        options,
        index=options.index(current.built_in),
        format_func=lambda name: name or "The best on this computer, or else the default",
        accept_new_options=True,
        help="Or type the path of a GGUF file, or a Hugging Face repository as owner/name, and press Enter.",
    )
    if download := configuration.download_for(choice or ""):
        st.caption(literal(download.notice))
    elif (choice or "") in known:
        st.caption("It is on this computer already.")
    else:
        st.caption("A model that is not on this computer is downloaded at its first use, once.")
    if st.button("Save", type="primary"):
        _save(Connection(built_in=choice or "", prices=current.prices))


def _endpoint(start: Connection, form: str) -> None:
    configuration = actions().configuration
    address = st.text_input("Address", start.url, key=f"address {form}", placeholder="https://…/v1")
    source = ""
    with suppress(BadInput):  # a wrong address is explained when it is used
        source = configuration.key_source(address)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        key = st.text_input(
            "API key",
            type="password",
            key=f"key {form}",
            placeholder=KEY_NOTES[source],
            help="It is kept on this computer, sent to this address only, and never shown again.",
            autocomplete="off",
            disabled=source == "environment",
        )
        key = "" if source == "environment" else key
        if source == "saved" and st.button("Forget the key"):
            configuration.forget_key(address)
            notify("The key is forgotten.")
            st.rerun()

    line, outcome = st.container(horizontal=True, vertical_alignment="bottom"), st.container()
    field, lists = line.container(), st.session_state.setdefault("model lists", {})
    if line.button("List its models", icon=":material/list:"):
        with outcome, explained(), st.spinner("Asking the endpoint"):
            lists[address] = configuration.list_models(Connection(url=address), key)
    listed = lists.get(address, [])
    with field:
        model = _model_input("Model", start.model, listed, form, "The model's name")
    with st.expander(
        "Other models for the Planner and the observers", bool(start.planner_model or start.observer_model)
    ):
        st.caption("Agents use the model above, unless their row in a design names another.")
        planner = _model_input("Planner's model", start.planner_model, listed, form, "The same")
        observer = _model_input("Observers' model", start.observer_model, listed, form, "The same")

    with st.container(horizontal=True):
        save, test = st.button("Save", type="primary"), st.button("Test the connection", icon=":material/bolt:")
    if save or test:
        with explained():
            url = configuration.checked_address(address)
            chosen = start.but(url=url, model=model, planner_model=planner, observer_model=observer)
            (_save if save else _test)(chosen, key)


def _model_input(label: str, saved: str, listed: list[str], form: str, placeholder: str) -> str:
    """A plain field until there is a list, since a list box drops a typed name unless Enter is pressed."""
    key = f"{label} {form}"
    if not listed:
        return st.text_input(label, saved, key=key, placeholder=placeholder, persist_state="session")
    typed = st.session_state.get(key, saved)
    options = [typed, *listed] if typed and typed not in listed else listed
    chosen: str | None = st.selectbox(
        label,
        options,
        index=options.index(typed) if typed else None,
        key=f"{key} listed",
        placeholder=f"Choose from {len(listed):,}" if label == "Model" else placeholder,
        accept_new_options=True,
    )
    return chosen or ""


def _test(connection: Connection, key: str) -> None:
    with st.spinner("Sending each model one small request"):
        trials = actions().configuration.try_out(connection, key)
    answers = " ".join(f"{trial.model} answered in {duration(trial.seconds)}." for trial in trials)
    st.success(literal(f"The connection works. {answers}"), icon=":material/check_circle:")


def _save(connection: Connection, key: str = "") -> None:
    with explained():
        actions().configuration.connect(connection, key)
        st.session_state["connections"] = st.session_state.get("connections", 0) + 1
        notify("The choice of model is saved.")
        st.rerun()
