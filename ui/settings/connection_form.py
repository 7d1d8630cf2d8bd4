"""The form that chooses, tests and saves a provider and its models, and the summary of the models in use."""

from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

import streamlit as st

from autoagents_studio.core.errors import BadInput
from autoagents_studio.core.text.strings import duration
from autoagents_studio.core.views import MAIN, PROVIDERS, ApiProtocol, Connection, Connections, Provider

from ..components.form import Form
from ..components.literal_text import literal
from ..session import actions, notify, showing_errors

ABOUT_BUILT_IN = (
    "It runs on this computer and needs no key, but it is small and slow: a run takes minutes, and the results are "
    "rough. For real work, connect a provider such as OpenAI, Anthropic or Gemini, or a larger model in Ollama."
)
BUILT_IN = Provider("Built-in", "", ABOUT_BUILT_IN)
OTHER = Provider("Other", "", "Any other server or gateway. Its address usually ends in /v1.")
CHOICES = {provider.name: provider for provider in (BUILT_IN, *PROVIDERS, OTHER)}
OWN_WEIGHTS = "Another…"
PROTOCOLS: dict[ApiProtocol, str] = {
    "chat": "Chat Completions, which most servers speak",
    "responses": "OpenAI Responses",
    "anthropic": "Anthropic Messages",
    "gemini": "Gemini",
}
KEY_NOTES = {
    "saved": "A key is saved for this address. Type another to replace it.",
    "environment": "{variable} in the environment is used for this address.",
    "": "Sent to this address only.",
}

Save = Callable[[Connection, str], NoReturn]
"""Called with the connection and the typed API key."""


def warn_of_missing_key() -> None:
    if provider := actions().configuration.provider_without_key():
        st.warning(f"{provider} needs an API key, and none is set. It will refuse every call.", icon=":material/key:")


def in_use(connections: Connections) -> str:
    """Describes the models in use, as one line of Markdown."""
    main, agent_model = connections.main, connections.model_for("agent")
    if main.is_built_in:
        name = actions().configuration.built_in_name() or main.connection.built_in
        model = f"**built-in{literal(f' ({name})') if name else ''}**, which is small and slow"
    else:
        model = f"**{literal(agent_model.name)}** at {literal(main.host)}"
    roles = {"the Planner": connections.model_for("planner"), "the observers": connections.model_for("observer")}
    others = [f"{literal(other.label)} for {role}" for role, other in roles.items() if other.place != agent_model.place]
    return "; ".join([f"Model: {model}", *others])


def connection_form(suggested: str = "", name: str | None = MAIN) -> None:
    """Edits the connection `name`, or adds a new one if it is None."""
    configuration, form_name = actions().configuration, "connection" if name == MAIN else f"connection {name!r}"
    if name == MAIN and (names := configuration.overrides()):
        st.info(
            literal(f"The environment sets {' and '.join(names)}, which overrides what is saved here. ")
            + "To choose freely, start the app without that.",
            icon=":material/terminal:",
        )
    new_name = "" if name else Form(form_name).line("Name", placeholder="Such as Local or Strong")
    current = configuration.editable_connection(name) if name else Connection()
    current_provider = _provider_of(current.url)
    first = suggested or current_provider.name
    choice = Form(form_name).bound(f"provider {suggested}", first)
    provider = CHOICES[st.pills("Provider", list(CHOICES), default=first, required=True, wrap=True, **choice)]
    st.caption(literal(provider.hint))
    # Fields belong to one provider, so a key typed for one never goes to the next.
    form = Form(form_name, provider.name)

    def save(connection: Connection, key: str) -> NoReturn:
        if name:
            configuration.connect(connection, key, name)
            form.saved("The choice of model is saved.")
        configuration.add_connection(new_name, connection, key)
        form.saved("The connection is added. Choose it for a role below, or in an agent's row.")

    if provider is BUILT_IN:
        _built_in(form, current, save)
    else:
        kept = {"built_in": current.built_in, "prices": current.prices}
        blank = Connection(url=provider.url, protocol=provider.protocol).but(**kept)
        _endpoint(form, current if provider is current_provider else blank, save, name or "")


def _provider_of(url: str) -> Provider:
    if ".openai.azure.com/" in url:
        return CHOICES["Azure"]
    return next((provider for provider in CHOICES.values() if provider.url == url), OTHER)


def _built_in(form: Form, current: Connection, save: Save) -> None:
    configuration = actions().configuration
    known = ["", *configuration.built_in_models()]
    options, saved = [*known, OWN_WEIGHTS], current.built_in if current.built_in in known else OWN_WEIGHTS
    choice = st.selectbox(
        "Built-in model",
        options,
        index=options.index(saved),
        format_func=lambda name: name or "The best on this computer, or else the default",
        filter_mode=None,
        **form.bound("model", saved),
    )
    if choice == OWN_WEIGHTS:
        label = "The path of a GGUF file, or a Hugging Face repository as owner/name"
        choice = form.line(label, "" if current.built_in in known else current.built_in)
        st.caption("A model that is not on this computer is downloaded at its first use, once.")
    elif download := configuration.download_for(choice):
        st.caption(literal(download.notice))
    else:
        st.caption("It is on this computer already.")
    if st.button("Save", type="primary"):
        with showing_errors():
            save(Connection(built_in=choice, prices=current.prices), "")


def _endpoint(form: Form, start: Connection, save: Save, name: str) -> None:
    """`name` is empty for a connection that is being added."""
    configuration = actions().configuration
    # The note in the key's field follows the address, so leaving the address redraws the form.
    address = st.text_input("Address", start.url, placeholder="https://…/v1", **form.bound("address", start.url))
    key = _key_input(form, address, name)
    line, outcome = st.container(horizontal=True, vertical_alignment="bottom"), st.container()
    more = st.expander("Protocol, and other models for roles", bool(start.planner_model or start.observer_model))
    with more:
        protocol = _protocol_input(form, start, address)

    def at_address() -> Connection:
        return configuration.at_address(start, address).but(protocol=protocol)

    field, lists = line.container(), st.session_state.setdefault("model lists", {})
    if line.button("List its models", icon=":material/list:"):
        with outcome, showing_errors(), st.spinner("Asking the endpoint"):
            lists[address] = actions().connection_tests.list_models(at_address(), key, name)
    listed = lists.get(address, [])
    with field:
        model = _model_input(form, "Model", start.model, listed, "The model's name")
    with more:
        st.caption("Agents use the model above, unless their row in a design names another.")
        planner = _model_input(form, "Planner's model", start.planner_model, listed, "The same")
        observer = _model_input(form, "Observers' model", start.observer_model, listed, "The same")

    with st.container(horizontal=True):
        saving, testing = st.button("Save", type="primary"), st.button("Test the connection", icon=":material/bolt:")
    if saving or testing:
        with showing_errors():
            chosen = at_address().but(model=model, planner_model=planner, observer_model=observer)
            if saving:
                save(chosen, key)
            _test(chosen, key, name)


def _protocol_input(form: Form, start: Connection, address: str) -> ApiProtocol:
    """The protocol field. It is inferred from the address until the user chooses one."""
    with suppress(BadInput):  # a wrong address is explained when it is used
        start = actions().configuration.at_address(start, address)
    options, bound = list(PROTOCOLS), form.bound("protocol", start.protocol)
    chosen: ApiProtocol = st.selectbox(
        "Protocol", options, options.index(start.protocol), PROTOCOLS.__getitem__, filter_mode=None, **bound
    )
    return chosen


def _key_input(form: Form, address: str, name: str) -> str:
    configuration, source, variable = actions().configuration, "", ""
    with suppress(BadInput):  # a wrong address is explained when it is used
        source, variable = configuration.key_source(address, name), configuration.key_variable(address)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        key = form.secret(
            "API key",
            placeholder=KEY_NOTES[source].format(variable=variable),
            help="It is kept on this computer, sent to this address only, and never shown again.",
            disabled=source == "environment" and name == MAIN,
        )
        if source == "saved" and st.button("Forget the key"):
            configuration.forget_key(address, name)
            notify("The key is forgotten.")
            st.rerun()
    return key


def _model_input(form: Form, label: str, saved: str, listed: list[str], placeholder: str) -> str:
    """A text field for a model name. The endpoint's list only fills it, so it can take any name or be cleared."""
    field = form.bound(label, saved)["key"]

    def fill() -> None:
        st.session_state[field], st.session_state[f"{field} list"] = st.session_state[f"{field} list"], None

    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = form.line(label, saved, placeholder=placeholder)
        if listed:
            st.selectbox(
                f"Listed models, for {label}",
                listed,
                None,
                key=f"{field} list",
                on_change=fill,
                placeholder=f"Choose from {len(listed):,}",
                label_visibility="collapsed",
            )
    return name


def _test(connection: Connection, key: str, name: str) -> None:
    with st.spinner("Sending each model one small request"):
        trials = actions().connection_tests.check_connection(connection, key, name)
    answers = " ".join(f"{trial.model} answered in {duration(trial.seconds)}." for trial in trials)
    st.success(literal(f"The connection works. {answers}"), icon=":material/check_circle:")
