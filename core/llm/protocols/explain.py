"""Classifies an endpoint's errors in any protocol, and extracts the limits, delays and capabilities they state."""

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
from ..models.providers import PROVIDERS
from .faults import FixableRefusal, ModelError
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
MIN_REAL_KEY_LENGTH = 8
# In each pattern, # stands for the figure.
CONTEXT_PATTERNS = (
    r"\"n_ctx\": #",
    r"(?:context|prompt) (?:length|size|window)(?: is| of only| of|:)? \(?#",
    r"# maximum",
    r"context limit: \d+ \+ \d+ > #",
    r"tokens allowed \(?#",
    r"max_new_tokens`? must be <= #",
    r"max_model_len\W+(?:max_total_tokens=)?#",
    r"model token limit: #",
)
PROMPT_SIZE_PATTERNS = (
    r"\"n_prompt_tokens\": #",
    r"# (?:in the messages|in your prompt|of text input|input tokens|`inputs` tokens|tokens from the input)",
    r"(?:resulted in|too long:|contains|keep the first) # tokens",
    r"context limit: # \+",
    r"(?:input token count|request|the input) \(#",
)
TOKENS_PER_MINUTE = (r"\bLimit:? #", r"limit of # (?:input )?tokens per min")
REQUESTED = (r"\bRequested:? ~?#",)
MAX_REPLY = (
    r"at most # (?:completion|output) tokens",
    r"> #, which is the maximum",
    r"(?:less than or equal to|<=|at most|not exceed|maximum value(?: is| of)?) `?#",
    r"\[\d+, #\]",
    r"# \(exclusive\)",
)
SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_SPAN = r"(\d+(?:\.\d+)?) ?(ms|millisec\w*|s(?:ec\w*)?|m(?:in\w*)?|h(?:ours?)?)(?![a-z])"
DELAY = re.compile(rf"(?:\"retryDelay\": \"|(?:try again|retry) (?:in|after) )((?:{_SPAN} ?)+)", re.I)
MIN_STATED_REPLY_LIMIT = 16
REPLY_LIMIT = re.compile(r"max_?(completion|output|new)?_?tokens", re.I)
SCHEMA = r"response_?format|schema|output_config\.format|output format|text\.format|json mode|mime.?type"
# A pattern in a refusal, the request field that it is about, and the capability to record. The first match is used.
UNSUPPORTED_FEATURES = (
    (r"image|vision|multi-?modal", "pictures", ModelProfile(sees_pictures=False)),
    (r"temperature", "temperature", ModelProfile(takes_temperature=False)),
    (r"reasoning(?!_content)|thinking|effort", "reasoning", ModelProfile(takes_reasoning=False)),
    (r"tool|function|reasoning_effort", "tools", ModelProfile(tools="decisions")),
    (SCHEMA, "json_schema", ModelProfile(decisions="prompt")),
)
# The model lacks the feature, as opposed to an error in one value, tool definition or schema.
LACKS_FEATURE = re.compile(
    r"not support|unsupported|requires --|no endpoints found|deprecated|unrecognized request|not enabled", re.I
)
TAKES_OTHER_VALUES = re.compile(r"supported values", re.I)


def explain(endpoint: Endpoint, model: str, status: int, body: object, headers: Mapping[str, str]) -> ModelError:
    """Classifies an error response. `status` is 0 for an error inside a successful response, which may have a code."""
    error, label = _error_in(body), endpoint_label(endpoint)
    status = status or next((int(code) for code in map(str, _codes(error)) if re.fullmatch(r"[45]\d\d", code)), 0)
    raw_message = storable(_message_in(error))
    if isinstance(error, dict) and (field := error.get("param")) and str(field) not in raw_message:
        raw_message += f" ({field})"
    clues = " ".join([raw_message, *map(str, _codes(error))])
    # Groq repeats the model's output, which must not be matched against the error patterns.
    details = json.dumps(error | {"failed_generation": ""} if isinstance(error, dict) else error, default=str)
    quoted = one_line(_without_key(raw_message, endpoint.key), 400) or f"nothing but the status {status}."
    if 300 <= status < 400:
        return ModelError(f"{label} redirects to another address. If you trust that one, set it as the endpoint.")
    if status == 407:
        return ModelError(f"{label} could not be reached, because the proxy wants a password. Put it in HTTP_PROXY.")
    if status == 401 or "API key not valid" in clues:
        usual = next((one.key_variable for one in PROVIDERS if one.url == endpoint.address), "") or "OPENAI_API_KEY"
        advice = f"Set the right key in Settings or {endpoint.key_variable or usual}."
        return ModelError(f"{label} refused the API key. {advice} It said: {quoted}")
    if status == 402 or QUOTA.search(details):
        advice = "Add credit, or wait for the quota to renew."
        return ModelError(f"{label} says that the account's quota or credit is used up. {advice} It said: {quoted}")
    if status == 403:
        return ModelError(f"{label} denied access. Check that the API key may use '{model}': {quoted}")
    if PER_MINUTE.search(raw_message) and (status == 413 or "too large" in raw_message.lower()):
        return ModelError(
            f"{label} has a limit on tokens per minute that this one request exceeds. It said: {quoted}",
            "too_large",
            provider_message=quoted,
            token_limit=_find_number(TOKENS_PER_MINUTE, raw_message),
            requested_tokens=_find_number(REQUESTED, raw_message),
        )
    if status == 429 or (status in (0, 503) and RATE_LIMIT.search(clues)):
        message = f"{label} is limiting requests. Try again in a while. It said: {quoted}"
        return ModelError(message, "rate_limit", retry_after(headers, error), provider_message=quoted)
    if status == 413 or OVERFLOW.search(clues):
        context, prompt = _find_number(CONTEXT_PATTERNS, details), _find_number(PROMPT_SIZE_PATTERNS, details)
        return ModelError(quoted, "overflow", provider_message=quoted, token_limit=context, requested_tokens=prompt)
    if UNSUPPORTED.search(clues):
        return ModelError(f"{label} refused the request: {quoted}", "refused", provider_message=quoted)
    if NO_MODEL.search(clues) or NO_MODEL.search(raw_message):
        advice = "Choose one of its models in Settings or AUTOAGENTS_MODEL."
        return ModelError(f"{label} has no model '{model}'. {advice} It said: {quoted}")
    if status == 404:
        advice = "Check the model's name, and the address, which usually ends in /v1, and its protocol."
        return ModelError(f"{label} found nothing for the model '{model}' at that address. {advice} It said: {quoted}")
    if "content_filter" in clues:
        return ModelError(f"{label} filtered the request as unsafe. Reword the task or the step. It said: {quoted}")
    if status in (0, 408, 409) or status >= 500:
        message = f"{label} had a server error. Try again in a while. It said: {quoted}"
        return ModelError(message, "temporary", retry_after(headers, error))
    return ModelError(f"{label} refused the request ({status}): {quoted}", "refused", provider_message=quoted)


def unreadable(endpoint: Endpoint) -> ModelError:
    advice = "Check its address and its protocol."
    return ModelError(f"{endpoint_label(endpoint)} sent a reply that cannot be read. {advice}", "temporary")


def endpoint_label(endpoint: Endpoint) -> str:
    return "The built-in model" if endpoint.is_built_in else f"The endpoint {endpoint.address}"


def _without_key(text: str, key: str) -> str:
    """Redacts the key. A short placeholder such as `x` is redacted only as a whole word."""
    if len(key) >= MIN_REAL_KEY_LENGTH:
        return text.replace(key, "[key]")
    return re.sub(rf"(?<!\w){re.escape(key)}(?!\w)", "[key]", text) if key else text


def _error_in(body: object) -> object:
    match body:
        case [inner, *_] | {"error": dict(inner)}:
            return _error_in(inner)
    return body


def _codes(error: object) -> list[object]:
    names = ("code", "status_code", "type", "status")
    return [error[name] for name in names if error.get(name)] if isinstance(error, dict) else []


def _message_in(error: object) -> str:
    match error:
        case {"loc": location, "msg": message}:
            return f"{location}: {message}"
        case {"metadata": {"raw": str(raw)}} if raw:  # OpenRouter's own message only says that its backend failed
            try:
                return _message_in(json.loads(raw))
            except ValueError:
                return raw
        case [inner, *_] | {"message": inner} | {"error": inner} | {"detail": inner}:
            return _message_in(inner)
    return str(error or "")


def _find_number(patterns: tuple[str, ...], text: str) -> int | None:
    for pattern in patterns:
        if found := re.search(pattern.replace("#", r"(?<!\d)(\d{1,3}(?:,\d{3}){1,3}|\d{1,12})"), text, re.I):
            return int(found[1].replace(",", "")) - ("exclusive" in pattern)
    return None


def retry_after(headers: Mapping[str, str], body: object) -> float | None:
    """The delay in seconds that the endpoint asks for, in a header or in its message."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", asked := headers.get(name, "")):
            return float(asked) * unit
    with suppress(ValueError, TypeError):
        return max(0.0, (parsedate_to_datetime(headers.get("retry-after", "")) - datetime.now(UTC)).total_seconds())
    if delay := DELAY.search(json.dumps(body, default=str)):
        spans = re.findall(_SPAN, delay[1].lower())
        return sum(float(count) * SECONDS["ms" if unit.startswith(("ms", "mil")) else unit[0]] for count, unit in spans)
    return None


def as_fixable(refusal: ModelError, request: Request) -> ModelError:
    """Returns a `FixableRefusal` if a simpler request would avoid the refusal, and otherwise the refusal itself."""
    if refusal.kind != "refused":
        return refusal
    raw_message = refusal.provider_message
    longest = _find_number(MAX_REPLY, raw_message) if REPLY_LIMIT.search(raw_message) else None
    if longest and MIN_STATED_REPLY_LIMIT <= longest < request.max_tokens:
        return FixableRefusal(refusal, ModelProfile(reply_tokens=longest), is_certain=True)
    for pattern, field, learnt in UNSUPPORTED_FEATURES:
        if getattr(request, field) not in (None, ()) and re.search(pattern, raw_message, re.I):
            is_certain = bool(LACKS_FEATURE.search(raw_message)) and not TAKES_OTHER_VALUES.search(raw_message)
            return FixableRefusal(refusal, learnt, is_certain and not _names_a_tool(raw_message, request))
    if request.json_schema:  # many servers refuse a schema without saying so
        return FixableRefusal(refusal, ModelProfile(decisions="prompt"), is_certain=False)
    return refusal


def _names_a_tool(message: str, request: Request) -> bool:
    """Whether the error is about one tool's definition, by its place in the list or by its name."""
    return bool(re.search(r"(tools|declarations)[.\[]\d", message)) or any(
        re.search(rf"\b{re.escape(tool.name)}\b", message) for tool in request.tools
    )
