"""An endpoint that refuses requests over a limit, in the words of real servers."""

import json

from .endpoint import Fail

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
