"""The profile that a model starts with, before its endpoint or the user has said anything about it."""

import re
from functools import cache

from . import catalogue
from .profile import ModelProfile

# On a CPU these write five to ten tokens a second, and their chat templates cannot hold earlier tool calls.
SMALL_MODEL = ModelProfile(context_tokens=8192, reply_tokens=1200, tools="decisions", decisions="grammar", thinks=False)
SMALL_MODEL_NAMES = re.compile(r"smollm[23]", re.I)
SEEING_MODEL_NAMES = re.compile(r"claude-(?!2|instant)|gemini|gpt-(4o|4\.[1-9]|[5-9])|llava|pixtral|vision|-vl\b", re.I)
# On a CPU, two replies at once take longer than one after the other, and lose each other's cached prompt.
BUILT_IN_MODEL = SMALL_MODEL.but(calls_at_once=1)


@cache
def preset(url: str, model: str) -> ModelProfile:
    """`url` is empty for the built-in server, which holds any model to its sizes. SmolLM gets them anywhere."""
    if not url:
        return BUILT_IN_MODEL
    if SMALL_MODEL_NAMES.search(model):
        return SMALL_MODEL
    sees_pictures = True if SEEING_MODEL_NAMES.search(model) else None
    return ModelProfile(context_tokens=catalogue.context_tokens(url, model), sees_pictures=sees_pictures)
