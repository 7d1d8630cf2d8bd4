"""The figures in a refusal: how many tokens fit, and how long to wait. Every provider words them differently."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

# In each pattern, # stands for the figure.
CONTEXT = (
    r"\"n_ctx\": #",
    r"(?:context|prompt) (?:length|size|window)(?: is| of only| of|:)? \(?#",
    r"# maximum",
    r"context limit: \d+ \+ \d+ > #",
    r"tokens allowed \(?#",
    r"max_new_tokens`? must be <= #",
    r"max_model_len\W+(?:max_total_tokens=)?#",
    r"model token limit: #",
)
PROMPT = (
    r"\"n_prompt_tokens\": #",
    r"# (?:in the messages|in your prompt|of text input|input tokens|`inputs` tokens|tokens from the input)",
    r"(?:resulted in|too long:|contains|keep the first) # tokens",
    r"context limit: # \+",
    r"(?:input token count|request|the input) \(#",
)
PER_MINUTE = (r"\bLimit:? #", r"limit of # (?:input )?tokens per min")
REQUESTED = (r"\bRequested:? ~?#",)
LONGEST_REPLY = (
    r"at most # (?:completion|output) tokens",
    r"> #, which is the maximum",
    r"(?:less than or equal to|<=|at most|not exceed|maximum value(?: is| of)?) `?#",
    r"\[\d+, #\]",
    r"# \(exclusive\)",
)
SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_SPAN = r"(\d+(?:\.\d+)?) ?(ms|millisec\w*|s(?:ec\w*)?|m(?:in\w*)?|h(?:ours?)?)(?![a-z])"
DELAY = re.compile(rf"(?:\"retryDelay\": \"|(?:try again|retry) (?:in|after) )((?:{_SPAN} ?)+)", re.I)


def figure(patterns: tuple[str, ...], text: str) -> int | None:
    for pattern in patterns:
        if found := re.search(pattern.replace("#", r"(?<!\d)(\d{1,3}(?:,\d{3}){1,3}|\d{1,12})"), text, re.I):
            return int(found[1].replace(",", "")) - ("exclusive" in pattern)
    return None


def retry_after(headers: Mapping[str, str], body: object) -> float | None:
    """In seconds."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", asked := headers.get(name, "")):
            return float(asked) * unit
    with suppress(ValueError, TypeError):
        return max(0.0, (parsedate_to_datetime(headers.get("retry-after", "")) - datetime.now(UTC)).total_seconds())
    if delay := DELAY.search(json.dumps(body, default=str)):
        spans = re.findall(_SPAN, delay[1].lower())
        return sum(float(count) * SECONDS["ms" if unit.startswith(("ms", "mil")) else unit[0]] for count, unit in spans)
    return None
