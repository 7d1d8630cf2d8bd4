import pytest

from autoagents_studio.core.llm.models.endpoint import Connection, Endpoint
from autoagents_studio.core.llm.protocols.explain import explain
from support.endpoint import Fail

ENDPOINT = Endpoint(Connection(url="http://localhost:1/v1"))


def fault(status, message, headers=None, **fields):
    return explain(ENDPOINT, "m", status, {"error": {"message": message, **fields}}, headers or {})


@pytest.mark.parametrize(
    ("limited", "seconds"),
    [
        (fault(429, "Slow down.", {"retry-after": "7"}), 7),
        (fault(429, "Slow down.", {"retry-after": "1", "retry-after-ms": "250"}), 0.25),
        (fault(429, "Slow down.", {"retry-after": "Mon, 01 Jan 2001 00:00:00 GMT"}), 0),
        (fault(429, "Slow down.", {"retry-after": "inf"}), None),
        (fault(429, "Quota.", details=[{"@type": "google.rpc.RetryInfo", "retryDelay": "34s"}]), 34),
        (fault(429, "On tokens per min (TPM): Limit 9, Used 8, Requested 2. Please try again in 7.5s."), 7.5),
        (fault(429, "Quota per minute exceeded for input token count"), None),
        (fault(429, "Please try again in 1m2.5s."), 62.5),
        (fault(429, "Please try again in 500ms."), 0.5),
        (fault(429, "Please retry after 20 seconds."), 20),
        (fault(0, "Slow down.", type="rate_limit_error"), None),
        (fault(0, "Provider returned error", code=429, metadata={"raw": "Retry in 3s"}), 3),
    ],
)
def test_a_rate_limit_says_how_long_to_wait(limited, seconds):
    assert (limited.kind, limited.retry_after) == ("rate_limit", seconds)


@pytest.mark.parametrize(
    "fields",
    [{"code": "insufficient_quota"}, {"details": [{"violations": [{"quotaId": "GenerateRequestsPerDayPerProject"}]}]}],
)
def test_a_used_up_quota_is_no_rate_limit(fields):
    assert fault(429, "You exceeded your current quota.", **fields).kind == "permanent"


@pytest.mark.parametrize("status", [413, 429])
def test_a_request_above_the_minutes_limit_gives_both_figures(status):
    large = fault(status, "Request too large for m on tokens per minute (TPM): Limit 6000, Requested 10338, reduce it")
    assert (large.kind, large.token_limit, large.requested_tokens) == ("too_large", 6000, 10338)


@pytest.mark.parametrize(
    "words",
    [
        "Maximum context length is 4096 tokens. However, you requested 4900 tokens (900 in the messages, 4000 in the",
        "The maximum context length is 4,096 tokens. However, your messages resulted in 900 tokens.",
        "'max_tokens' is too large. The maximum context length is 4096 tokens and your request has 900 input tokens",
        "The maximum context length is 4096 tokens. You requested about 4900 tokens (900 of text input, 4000 in the",
        "prompt is too long: 900 tokens > 4096 maximum",
        "input length and `max_tokens` exceed context limit: 900 + 4000 > 4096, decrease input length",
        "The input token count (900) exceeds the maximum number of tokens allowed (4096).",
        "request (900 tokens) exceeds the available context size (4096 tokens), try increasing it",
        "Trying to keep the first 900 tokens. However, the model is loaded with context length of only 4096 tokens",
        "Prompt contains 900 tokens, too large for model with 4096 maximum context length",
        "`inputs` tokens + `max_new_tokens` must be <= 4096. Given: 900 `inputs` tokens and 4000 `max_new_tokens`",
    ],
)
def test_an_overflow_gives_the_context_and_the_prompts_own_size(words):
    overflow = fault(400, words)
    assert (overflow.kind, overflow.token_limit, overflow.requested_tokens) == ("overflow", 4096, 900)


@pytest.mark.parametrize(
    "words",
    [
        "max_tokens is too large: 100. This model supports at most 64 completion tokens, whereas you provided 100.",
        "max_tokens: 100 > 64, which is the maximum allowed number of output tokens",
        "`max_tokens` must be less than or equal to `64`, the maximum value is less than the `context_window`",
        "Invalid max_tokens value, the valid range of max_tokens is [1, 64]",
        "It has a maxOutputTokens value of 100 but the supported range is from 1 (inclusive) to 65 (exclusive).",
    ],
)
def test_a_refused_reply_length_teaches_the_longest(talk, words):
    assert talk.write(Fail(400, {"error": {"message": words}}), "Hi").text == "Hi"
    assert [body["max_tokens"] for body in talk.requests] == [100, 64]
