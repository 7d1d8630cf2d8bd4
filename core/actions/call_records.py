"""A call as the export of a whole run gives it. Programs read that form, so it is the same for every protocol."""

from ..llm.chat.wire import wire_request, wire_tool_call
from ..llm.messages import Json, Reply
from ..store.exchanges import Exchange, ToolExchange


def call_record(exchange: Exchange) -> Json:
    if isinstance(exchange, ToolExchange):
        return vars(exchange) | {"request": exchange.request.arguments}
    reply = exchange.reply and _reply(exchange.reply)
    return vars(exchange) | {"request": wire_request(exchange.request), "reply": reply}


def _reply(reply: Reply) -> Json:
    calls = [wire_tool_call(call) for call in reply.message.tool_calls]
    said = {"text": reply.text, "thoughts": reply.message.thoughts, "tool_calls": calls}
    return said | reply.model_dump(include={"finish", "usage"})
