"""A scripted endpoint that speaks OpenAI Responses, Anthropic Messages or Gemini, at that protocol's own paths."""

import json
import re
from dataclasses import dataclass

from .endpoint import Body, Fail, Raw, ScriptedEndpoint

SIGNATURE = "c2lnbmVk"
PROMPT, CACHED, WRITTEN, OUTPUT, THINKING = 1000, 600, 300, 50, 20
"""The tokens of every reply. Only Anthropic counts those written to its cache, and it does not count thinking."""


@dataclass(frozen=True)
class Turn:
    text: str = ""
    call: tuple[str, dict] | None = None
    thoughts: str = ""
    finish: str | None = None
    """In the protocol's own word. By default, that of a whole reply."""
    prompt_tokens: int = PROMPT


def _named(events):
    return [f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode() for event in events]


def _responses(turn):
    events, response = [], {"id": "resp_1", "model": "scripted", "created_at": 1, "object": "response", "output": []}

    def item(whole, blank, *deltas):
        place = {"output_index": len(response["output"]), "item_id": whole["id"]}
        response["output"].append(whole)
        events.append({"type": "response.output_item.added", "item": whole | blank, **place})
        events.extend(delta | place | {"content_index": 0, "summary_index": 0} for delta in deltas)
        events.append({"type": "response.output_item.done", "item": whole, **place})

    events.append({"type": "response.created", "response": response | {"status": "in_progress", "output": []}})
    if turn.thoughts:
        summary = [{"type": "summary_text", "text": turn.thoughts}]
        whole = {"type": "reasoning", "id": "rs_1", "summary": summary, "encrypted_content": SIGNATURE}
        item(whole, {"summary": []}, {"type": "response.reasoning_summary_text.delta", "delta": turn.thoughts})
    if turn.text:
        content = [{"type": "output_text", "text": turn.text, "annotations": []}]
        whole = {"type": "message", "id": "msg_1", "role": "assistant", "content": content}
        item(whole, {"content": []}, {"type": "response.output_text.delta", "delta": turn.text})
    if turn.call:
        name, arguments = turn.call[0], json.dumps(turn.call[1])
        whole = {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": name, "arguments": arguments}
        item(whole, {"arguments": ""}, {"type": "response.function_call_arguments.delta", "delta": arguments})
    usage = {"input_tokens": turn.prompt_tokens, "output_tokens": OUTPUT, "total_tokens": turn.prompt_tokens + OUTPUT}
    usage["input_tokens_details"] = {"cached_tokens": CACHED}
    usage["output_tokens_details"] = {"reasoning_tokens": THINKING}
    status = "incomplete" if turn.finish else "completed"
    ending = {"status": status, "usage": usage, "incomplete_details": turn.finish and {"reason": turn.finish}}
    events.append({"type": f"response.{status}", "response": response | ending})
    return _named(event | {"sequence_number": number} for number, event in enumerate(events))


def _anthropic(turn):
    usage = {"input_tokens": turn.prompt_tokens - CACHED - WRITTEN, "output_tokens": 1}
    usage |= {"cache_read_input_tokens": CACHED, "cache_creation_input_tokens": WRITTEN}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "scripted", "content": []}
    events, blocks = [{"type": "message_start", "message": message | {"usage": usage}}], []
    if turn.thoughts:
        thought = {"type": "thinking_delta", "thinking": turn.thoughts}
        signed = {"type": "signature_delta", "signature": SIGNATURE}
        blocks.append([{"type": "thinking", "thinking": "", "signature": ""}, thought, signed])
    if turn.text:
        blocks.append([{"type": "text", "text": ""}, {"type": "text_delta", "text": turn.text}])
    if turn.call:
        arguments = {"type": "input_json_delta", "partial_json": json.dumps(turn.call[1])}
        blocks.append([{"type": "tool_use", "id": "call_1", "name": turn.call[0], "input": {}}, arguments])
    for index, (block, *deltas) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    reason = turn.finish or ("tool_use" if turn.call else "end_turn")
    return _named(
        [*events, {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": OUTPUT}}]
    )


def _gemini(turn):
    parts = [{"text": turn.thoughts, "thought": True}] if turn.thoughts else []
    parts += [{"text": turn.text}] if turn.text else []
    if turn.call:
        parts.append({"functionCall": {"name": turn.call[0], "args": turn.call[1]}, "thoughtSignature": SIGNATURE})
    usage = {"promptTokenCount": PROMPT, "cachedContentTokenCount": CACHED}
    usage |= {"candidatesTokenCount": OUTPUT - THINKING, "thoughtsTokenCount": THINKING}
    ending = {"candidates": [{"finishReason": turn.finish or "STOP"}], "usageMetadata": usage}
    return [*({"candidates": [{"content": {"role": "model", "parts": [part]}}]} for part in parts), ending]


EVENTS = {"responses": _responses, "anthropic": _anthropic, "gemini": _gemini}
PATHS = {
    "chat": r"/v1/chat/completions",
    "responses": r"/v1/responses",
    "anthropic": r"/v1/messages(\?beta=true)?",
    "gemini": r"/v1beta/models/[\w.-]+:(generateContent|streamGenerateContent\?alt=sse)",
}


class ProtocolEndpoint(ScriptedEndpoint):
    """`answer` may also give a `Turn`. `pages` holds the list of models, by path and query."""

    def __init__(self, protocol):
        super().__init__()
        self.protocol = protocol
        self.pages = {}

    async def _serve(self, connection, path, headers, content):
        self.headers.append(headers)
        if path in self.pages:
            return connection.send(Fail(200, self.pages[path]))
        if not re.fullmatch(PATHS[self.protocol], path):
            return connection.send(Fail(404, {"error": {"message": f"Nothing is at {path}."}}))
        body = Body(json.loads(content))
        body.purpose = headers.get("x-autoagents-purpose")
        self.requests.append(body)
        answer = self.answer(body)
        if isinstance(answer, Turn):
            answer = Raw(EVENTS[self.protocol](answer))
        return await self._reply(connection, body, answer)
