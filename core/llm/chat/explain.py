"""Every way in which an endpoint fails, turned into one message and one of a few kinds."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import openai

from ...text import one_line
from ..endpoint import Endpoint
from ..faults import ModelFault

OVERFLOW = re.compile(r"context (window|size|length|limit)|context_length|prompt is too long|input token count", re.I)
QUOTA = re.compile(r"insufficient_quota|insufficient credits|credit balance", re.I)
NO_MODEL = re.compile(
    r"model_not_found|DeploymentNotFound|model.{0,80}(not found|not exist)|(unknown|valid) model", re.I
)
# OpenRouter says this with a 404, and llama.cpp with a 500, yet both would take the request in a plainer form.
UNSUPPORTED = re.compile(r"no endpoints found that|requires --jinja", re.I)
SHORTEST_REAL_KEY = 8


def explain(error: openai.APIError, endpoint: Endpoint, model: str) -> ModelFault:
    place = "The built-in model" if endpoint.is_built_in else f"The endpoint {endpoint.address}"
    if isinstance(error, openai.APITimeoutError):
        return ModelFault(f"{place} did not answer in time. Check that it is not overloaded.", "temporary")
    if isinstance(error, openai.APIConnectionError):
        advice = "Check that it is running, and that its address is right in Settings or OPENAI_BASE_URL."
        return ModelFault(f"{place} could not be reached, or dropped the connection. {advice}", "temporary")

    # An error that arrives inside a stream has no status of its own, only a code.
    status = getattr(error, "status_code", None) or (int(error.code) if str(error.code).isdigit() and error.code else 0)
    words = _words(error.body) or error.message
    clues, words = f"{error.code} {error.type} {words}", one_line(_without_key(words, endpoint.key), 400)
    if 300 <= status < 400:
        return ModelFault(f"{place} redirects to another address. If you trust that one, set it as the endpoint.")
    if status == 401 or "API key not valid" in clues:
        return ModelFault(f"{place} refused the API key. Set the right key in Settings or OPENAI_API_KEY.")
    if status == 402 or QUOTA.search(clues):
        return ModelFault(f"{place} says that the account's quota or credit is used up. Add credit: {words}")
    if status == 403:
        return ModelFault(f"{place} denied access. Check that the API key may use '{model}': {words}")
    if status == 413 or (status != 429 and OVERFLOW.search(clues)):
        return ModelFault(words, "overflow")
    if UNSUPPORTED.search(clues):
        return ModelFault(f"{place} refused the request: {words}", "refused", said=words)
    if NO_MODEL.search(clues):
        return ModelFault(f"{place} has no model '{model}'. Choose one of its models in Settings or AUTOAGENTS_MODEL.")
    if status == 404:
        advice = "Check the model's name, and the address, which usually ends in /v1."
        return ModelFault(f"{place} found nothing for the model '{model}' at that address. {advice} It said: {words}")
    if "content_filter" in clues:
        return ModelFault(f"{place} filtered the request as unsafe. Reword the task or the step.")
    if status in (0, 408, 409, 429) or status >= 500:
        trouble = "is limiting requests" if status == 429 else "had a fault of its own"
        return ModelFault(
            f"{place} {trouble}. Try again in a while. It said: {words}", "temporary", _retry_after(error)
        )
    return ModelFault(f"{place} refused the request ({status}): {words}", "refused", said=words)


def _without_key(words: str, key: str) -> str:
    """A stand-in for a key, such as `x`, is also a part of ordinary words."""
    if len(key) >= SHORTEST_REAL_KEY:
        return words.replace(key, "[key]")
    return re.sub(rf"(?<!\w){re.escape(key)}(?!\w)", "[key]", words) if key else words


def _words(body: object) -> str:
    match body:
        case [{"loc": place, "msg": message}, *_]:
            return f"{place}: {message}"
        case [first, *_]:
            return _words(first)
        case {"error": inner} | {"message": inner} | {"detail": inner}:
            return _words(inner)
    return str(body or "")


def _retry_after(error: openai.APIError) -> float | None:
    if isinstance(error, openai.APIStatusError):
        asked = error.response.headers.get("retry-after", "")
        with suppress(ValueError):
            return max(0.0, float(asked))
        with suppress(ValueError, TypeError):
            return max(0.0, (parsedate_to_datetime(asked) - datetime.now(UTC)).total_seconds())
    return None
