"""Fills in the form of a tool's `InputRequest`, with one question to the user for each of its fields."""

from collections.abc import Callable
from contextlib import suppress
from itertools import count

from ..design.field_types import typed_value
from ..design.step_fields import StepField
from ..llm.messages import Json
from ..text.strings import fold
from .tool import InputRequest

Ask = Callable[[str, str], str]
"""Takes a name for the question that is unique within the form, and its text. Returns what the user typed."""
CONSENT = {"type": "boolean"}
TYPES = {"boolean": "yes_no", "number": "number", "integer": "number", "array": "list"}
HINTS = {"yes_no": "Answer yes or no.", "number": "Answer with a number.", "list": "Put semicolons between several."}


def filled_in(request: InputRequest, ask: Ask) -> Json | None:
    """None if the user declines, by leaving a required field empty or by saying no to a form without fields."""
    if not (fields := request.form.get("properties")):
        return {} if _value(request.message, "", CONSENT, ask) else None
    answers = {}
    for name, field in fields.items():
        about = ": ".join(filter(None, (field.get("title") or name, field.get("description"))))
        if (value := _value(f"{request.message}\n{about}", name, field, ask)) is not None:
            answers[name] = value
        elif name in request.form.get("required", ()):
            return None
    return answers


def _value(text: str, name: str, field: Json, ask: Ask) -> object:
    kind, options = TYPES.get(str(field.get("type")), "text"), _options(field.get("items") or field)
    hints = [f"Choose from: {', '.join(options)}." if options else "", HINTS.get(kind, "")]
    question = asked = "\n".join(filter(None, (text, *hints)))
    tries = count()
    while True:
        typed = ask(f"{name} {next(tries)}", asked)
        with suppress(ValueError, KeyError):
            value = typed_value(StepField.model_validate({"name": "answer", "type": kind}), typed)
            if isinstance(value, float) and field.get("type") == "integer":
                raise ValueError
            if options and value is not None:
                known = {fold(spelling): option for title, option in options.items() for spelling in (title, option)}
                return [known[fold(one)] for one in value] if isinstance(value, list) else known[fold(str(value))]
            return value
        asked = f"{question}\n'{typed}' does not fit. Answer again."


def _options(field: Json) -> dict[str, str]:
    """The values that it allows, by their titles."""
    titled = field.get("oneOf") or field.get("anyOf") or ()
    options = {str(one.get("title", one["const"])): str(one["const"]) for one in titled if "const" in one}
    return options | {str(one): str(one) for one in field.get("enum", ())}
