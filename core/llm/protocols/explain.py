"""Every way in which an endpoint fails, in any protocol, turned into one message and one of a few kinds."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from ...text.strings import one_line
from ..messages import Request
from ..models.endpoint import Endpoint
from ..models.profile import ModelProfile
from .faults import FixableRefusal, ModelFault
from .replies import storable

OVERFLOW = re.compile(
    r"context (window|size|length|limit)|context_length|(prompt|input) is too long|input token count"
    r"|maximum prompt length|max_model_len|model token limit|tokens \+ `?max_new_tokens",
    re.I,
)
# Gemini gives a delay of seconds even when the quota is the day's.
QUOTA = re.compile(
    r"insufficient[_ ](quota|credits|balance)|credit balance|credits are depleted|exceeded_current_quota"
    r"|\"quotaId\": \"\w*PerDay",
    re.I,
)
RATE_LIMIT = re.compile(r"rate[_ -]?limit|too many (concurrent )?requests|RESOURCE_EXHAUSTED", re.I)
PER_MINUTE = re.compile(r"tokens per min|\bTPM\b", re.I)
NO_MODEL = re.compile(
    r"model_not_found|DeploymentNotFound|model.{0,80}(not found|not exist)|(unknown|valid) model|^model: \S+$", re.I
)
# OpenRouter says this with a 404, and llama.cpp with a 500, yet both would take the request in a plainer form.
UNSUPPORTED = re.compile(r"no endpoints found that|requires --jinja", re.I)
SHORTEST_REAL_KEY = 8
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
TOKENS_PER_MINUTE = (r"\bLimit:? #", r"limit of # (?:input )?tokens per min")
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
SHORTEST_REPLY = 16
REPLY_LIMIT = re.compile(r"max_?(completion|output|new)?_?tokens", re.I)
SCHEMA = r"response_?format|schema|output_config\.format|output format|text\.format|json mode|mime.?type"
# What a refusal mentions, the field of the request that it is about, and what to learn. The first match is taken.
LESSONS = (
    (r"image|vision|multi-?modal", "pictures", ModelProfile(sees_pictures=False)),
    (r"temperature", "temperature", ModelProfile(takes_temperature=False)),
    (r"reasoning(?!_content)|thinking|effort", "reasoning", ModelProfile(takes_reasoning=False)),
    (r"tool|function|reasoning_effort", "tools", ModelProfile(tools="decisions")),
    (SCHEMA, "json_schema", ModelProfile(decisions="prompt")),
)
# As opposed to a fault in one value, one tool's definition or one schema, which says nothing about the next.
LACKS_FEATURE = re.compile(
    r"not support|unsupported|requires --|no endpoints found|deprecated|unrecognized request|not enabled", re.I
)
TAKES_OTHER_VALUES = re.compile(r"supported values", re.I)


def explain(endpoint: Endpoint, model: str, status: int, body: object, headers: Mapping[str, str]) -> ModelFault:
    """`status` is 0 for an error inside a reply that began well, which has at most a code of its own."""
    error, place = _error_in(body), place_of(endpoint)
    status = status or next((int(code) for code in map(str, _codes(error)) if re.fullmatch(r"[45]\d\d", code)), 0)
    said = storable(_words(error))
    if isinstance(error, dict) and (field := error.get("param")) and str(field) not in said:
        said += f" ({field})"
    clues = " ".join([said, *map(str, _codes(error))])
    # Groq repeats the model's output, whose words say nothing about the fault.
    details = json.dumps(error | {"failed_generation": ""} if isinstance(error, dict) else error, default=str)
    words = one_line(_without_key(said, endpoint.key), 400) or f"nothing but the status {status}."
    if 300 <= status < 400:
        return ModelFault(f"{place} redirects to another address. If you trust that one, set it as the endpoint.")
    if status == 407:
        return ModelFault(f"{place} could not be reached, because the proxy wants a password. Put it in HTTP_PROXY.")
    if status == 401 or "API key not valid" in clues:
        advice = "Set the right key in Settings or OPENAI_API_KEY."
        return ModelFault(f"{place} refused the API key. {advice} It said: {words}")
    if status == 402 or QUOTA.search(details):
        advice = "Add credit, or wait for the quota to renew."
        return ModelFault(f"{place} says that the account's quota or credit is used up. {advice} It said: {words}")
    if status == 403:
        return ModelFault(f"{place} denied access. Check that the API key may use '{model}': {words}")
    if PER_MINUTE.search(said) and (status == 413 or "too large" in said.lower()):
        return ModelFault(
            f"{place} takes fewer tokens in a minute than this one request holds. It said: {words}",
            "too_large",
            said=words,
            token_limit=figure(TOKENS_PER_MINUTE, said),
            tokens_asked=figure(REQUESTED, said),
        )
    if status == 429 or (status in (0, 503) and RATE_LIMIT.search(clues)):
        message = f"{place} is limiting requests. Try again in a while. It said: {words}"
        return ModelFault(message, "rate_limit", retry_after(headers, error), said=words)
    if status == 413 or OVERFLOW.search(clues):
        context, prompt = figure(CONTEXT, details), figure(PROMPT, details)
        return ModelFault(words, "overflow", said=words, token_limit=context, tokens_asked=prompt)
    if UNSUPPORTED.search(clues):
        return ModelFault(f"{place} refused the request: {words}", "refused", said=words)
    if NO_MODEL.search(clues) or NO_MODEL.search(said):
        advice = "Choose one of its models in Settings or AUTOAGENTS_MODEL."
        return ModelFault(f"{place} has no model '{model}'. {advice} It said: {words}")
    if status == 404:
        advice = "Check the model's name, and the address, which usually ends in /v1, and its protocol."
        return ModelFault(f"{place} found nothing for the model '{model}' at that address. {advice} It said: {words}")
    if "content_filter" in clues:
        return ModelFault(f"{place} filtered the request as unsafe. Reword the task or the step. It said: {words}")
    if status in (0, 408, 409) or status >= 500:
        message = f"{place} had a fault of its own. Try again in a while. It said: {words}"
        return ModelFault(message, "temporary", retry_after(headers, error))
    return ModelFault(f"{place} refused the request ({status}): {words}", "refused", said=words)


def unreadable(endpoint: Endpoint) -> ModelFault:
    advice = "Check its address and its protocol."
    return ModelFault(f"{place_of(endpoint)} sent a reply that cannot be read. {advice}", "temporary")


def place_of(endpoint: Endpoint) -> str:
    return "The built-in model" if endpoint.is_built_in else f"The endpoint {endpoint.address}"


def _without_key(words: str, key: str) -> str:
    """A stand-in for a key, such as `x`, is also a part of ordinary words."""
    if len(key) >= SHORTEST_REAL_KEY:
        return words.replace(key, "[key]")
    return re.sub(rf"(?<!\w){re.escape(key)}(?!\w)", "[key]", words) if key else words


def _error_in(body: object) -> object:
    match body:
        case [inner, *_] | {"error": dict(inner)}:
            return _error_in(inner)
    return body


def _codes(error: object) -> list[object]:
    names = ("code", "status_code", "type", "status")
    return [error[name] for name in names if error.get(name)] if isinstance(error, dict) else []


def _words(error: object) -> str:
    match error:
        case {"loc": place, "msg": message}:
            return f"{place}: {message}"
        case {"metadata": {"raw": str(raw)}} if raw:  # OpenRouter's own message only says that its backend failed
            try:
                return _words(json.loads(raw))
            except ValueError:
                return raw
        case [inner, *_] | {"message": inner} | {"error": inner} | {"detail": inner}:
            return _words(inner)
    return str(error or "")


# MERGED: The figures in a refusal: how many tokens fit, and how long to wait. Every provider words them differently.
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


# MERGED: What a refusal teaches about a model, whatever the protocol.
def with_lesson(refusal: ModelFault, request: Request) -> ModelFault:
    """A `FixableRefusal`, if the request has a plainer form."""
    if refusal.kind != "refused":
        return refusal
    said = refusal.said
    longest = figure(LONGEST_REPLY, said) if REPLY_LIMIT.search(said) else None
    if longest and SHORTEST_REPLY <= longest < request.max_tokens:
        return FixableRefusal(refusal, ModelProfile(reply_tokens=longest), is_certain=True)
    for mention, field, lesson in LESSONS:
        if getattr(request, field) not in (None, ()) and re.search(mention, said, re.I):
            is_certain = bool(LACKS_FEATURE.search(said)) and not TAKES_OTHER_VALUES.search(said)
            return FixableRefusal(refusal, lesson, is_certain)
    if request.json_schema:  # many servers refuse a schema without saying so
        return FixableRefusal(refusal, ModelProfile(decisions="prompt"), is_certain=False)
    return refusal
