"""What a refusal teaches about a model, whatever the protocol."""

import re

from . import stated_limits as stated
from .faults import FixableRefusal, ModelFault
from .messages import Request
from .profile import ModelProfile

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


def with_lesson(refusal: ModelFault, request: Request) -> ModelFault:
    """A `FixableRefusal`, if the request has a plainer form."""
    if refusal.kind != "refused":
        return refusal
    said = refusal.said
    longest = stated.figure(stated.LONGEST_REPLY, said) if REPLY_LIMIT.search(said) else None
    if longest and SHORTEST_REPLY <= longest < request.max_tokens:
        return FixableRefusal(refusal, ModelProfile(reply_tokens=longest), is_certain=True)
    for mention, field, lesson in LESSONS:
        if getattr(request, field) not in (None, ()) and re.search(mention, said, re.I):
            is_certain = bool(LACKS_FEATURE.search(said)) and not TAKES_OTHER_VALUES.search(said)
            return FixableRefusal(refusal, lesson, is_certain)
    if request.json_schema:  # many servers refuse a schema without saying so
        return FixableRefusal(refusal, ModelProfile(decisions="prompt"), is_certain=False)
    return refusal
