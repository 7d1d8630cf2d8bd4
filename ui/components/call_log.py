"""The call log from the journal: the exact messages sent, and the replies."""

import json
from collections.abc import Sequence

import streamlit as st

from autoagents_studio.core.text.strings import count, duration, money, one_line
from autoagents_studio.core.views import Exchange, Json, Message, Reply, Request, ToolExchange

from .literal_text import literal
from .paging import page_of

ROLES = {"system": "System message", "user": "Message", "assistant": "Earlier reply", "tool": "Tool result"}
STATES = {"open": "running", "failed": "failed", "interrupted": "interrupted", "set aside": "not used"}
FINISH_WARNINGS = {
    "length": "The reply was truncated at the token limit.",
    "overflow": "The prompt did not fit the model's context.",
}
TALL_CHARACTERS = 1500
TALL_LINES = 18


def show_exchanges(exchanges: Sequence[Exchange], key: str) -> None:
    """Lists the calls. Only expanded ones are sent to the browser, since prompts can be long."""
    if not exchanges:
        st.caption("No call has been made yet.")
    with st.container(gap="xsmall"):
        for exchange in page_of(exchanges, key):
            label = f"**{literal(one_line(exchange.speaker))}** · {literal(exchange.purpose)}"
            icon = "error" if exchange.error else "forum" if exchange.to_model else "build"
            expander = st.expander(
                f"{label} :gray[· {literal(figures(exchange))}]",
                icon=f":material/{icon}:",
                key=f"{key} call {exchange.id}",
                on_change="rerun",
            )
            if expander.open:
                with expander, st.container(gap="xsmall"):
                    _show(exchange)


def figures(exchange: Exchange) -> str:
    facts = [STATES[exchange.state]] if exchange.state in STATES else []
    if exchange.prompt_tokens is not None:
        cached = f" ({exchange.cached_tokens:,} cached)" if exchange.cached_tokens else ""
        facts.append(f"{count(exchange.prompt_tokens, 'token')} in{cached}, {exchange.completion_tokens or 0:,} out")
    if exchange.ended:
        facts.append(duration(exchange.ended - exchange.started))
    if exchange.prompt_tokens is not None:
        facts.append(f"cost {money(exchange.cost)}")
    return " · ".join(facts)


def verbatim(text: str, title: str = "", language: str | None = None) -> None:
    """Shows text unformatted, with a copy button. `title` is plain text."""
    if title:
        st.caption(literal(title))
    is_tall = len(text) > TALL_CHARACTERS or text.count("\n") > TALL_LINES
    st.code(text, language=language, wrap_lines=True, height=380 if is_tall else "content")


def show_arguments(arguments: Json) -> None:
    """Shows each argument in its own block, so that code keeps its line breaks."""
    if not arguments:
        st.caption("No arguments.")
    for name, value in arguments.items():
        text = value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False)
        verbatim(text, name, "python" if name == "code" else None)


def _show(exchange: Exchange) -> None:
    if isinstance(exchange, ToolExchange):
        show_arguments(exchange.request.arguments)
        if exchange.reply:
            verbatim(exchange.reply["outcome"]["text"], "Result")
    else:
        _show_request(exchange.request)
        if exchange.reply:
            _show_reply(exchange.reply)
        elif exchange.partial:
            verbatim(exchange.partial, "Reply")
    if exchange.error:
        st.error(literal(exchange.error), icon=":material/error:")


def _show_request(request: Request) -> None:
    for message in request.messages:
        if message.text:
            verbatim(message.text, ROLES[message.role])
        if message.pictures:
            st.image([picture.data for picture in message.pictures], width=240)
        _show_tool_calls(message, "Earlier call of")
    with st.expander(literal(f"Other settings sent to {request.model}"), type="compact"):
        rest = request.model_dump_json(indent=2, exclude={"messages", "purpose"}, exclude_defaults=True)
        verbatim(rest, language="json")


def _show_reply(reply: Reply) -> None:
    for text, title in ((reply.message.thoughts, "Thinking"), (reply.text, "Reply")):
        if text:
            verbatim(text, title)
    _show_tool_calls(reply.message, "Reply: a call of")
    if reply.finish in FINISH_WARNINGS:
        st.warning(FINISH_WARNINGS[reply.finish], icon=":material/warning:")


def _show_tool_calls(message: Message, title: str) -> None:
    for call in message.tool_calls:
        verbatim(call.arguments, f"{title} {call.name}")
