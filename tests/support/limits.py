"""Endpoints that refuse requests over a limit, in the words of real servers, or count tokens in their own way."""

import json

from .endpoint import Fail, Raw, Say, chunk
from .model import prompt

VLLM = "This model's maximum context length is {limit} tokens. However, you requested {size} tokens ({prompt} in the messages, {reply} in the completion)."  # noqa: E501
GROQ = "Request too large on tokens per minute (TPM): Limit {limit}, Requested {size}, please reduce your message size."
REFUSALS = {
    "with figures": (400, VLLM),
    "without figures": (400, "This exceeds the context window."),
    "tokens a minute": (413, GROQ),
}


def prompt_tokens(body, characters_per_token=4):
    return len(json.dumps([body["messages"], body.get("tools")])) // characters_per_token


def limited(endpoint, model, limit, refusal="with figures", characters_per_token=4):
    """Returns the list that the refused requests are put in."""
    refused, (status, words) = [], REFUSALS[refusal]

    def answer(body):
        read, reply = prompt_tokens(body, characters_per_token), body["max_tokens"]
        if read + reply <= limit:
            return model(body)
        refused.append(body)
        return Fail(
            status, {"error": {"message": words.format(limit=limit, size=read + reply, prompt=read, reply=reply)}}
        )

    endpoint.answer = answer
    return refused


def counting(endpoint, model, count):
    """`count` gets the prompt's true tokens and the request, and gives the usage to report."""

    def answer(body):
        reply = model(body)
        if isinstance(reply, Say):
            calls = [
                {"index": 0, "id": "c", "function": {"name": name, "arguments": json.dumps(given)}}
                for name, given in reply.tool_calls
            ]
            delta = {"tool_calls": calls}
        else:
            delta = {"content": reply if isinstance(reply, str) else json.dumps(reply)}
        usage = {"prompt_tokens": count(len(prompt(body)) // 4, body), "completion_tokens": 10}
        return Raw([chunk("stop", **delta), chunk() | {"choices": [], "usage": usage}, "[DONE]"])

    endpoint.answer = answer
