"""The named values that a step returns beside its text, and how other steps refer to one."""

import re
from contextlib import suppress
from typing import Annotated, Any, Literal, NamedTuple, get_args

from pydantic import BaseModel, BeforeValidator, PlainSerializer

from ..text.strings import fold, one_line
from .fields import field_name

FieldType = Literal["text", "number", "yes_no", "list"]
MAX_FIELDS = 100
ATTACHMENTS, PARTS = SOURCES = ("attachments", "parts")
"""The values of `for_each` that do not refer to a list field."""


class DraftedField(BaseModel):
    """A strict schema has no mapping with free keys, so the Planner lists them."""

    name: str
    type: FieldType


def _typed_pairs(text: str) -> list[tuple[str, str]]:
    entries = filter(str.strip, re.split(r"[,;\n]", re.sub(r"""[{}"']""", "", text)))
    return [entry.rpartition(":")[::2] if ":" in entry else (entry, "text") for entry in entries]


def _as_pairs(given: Any) -> Any:
    """Parse (name, type) pairs from a mapping, the Planner's list, or a cell such as `risks: list, legal: yes_no`."""
    if isinstance(given, str):
        given = _typed_pairs(given)
    elif isinstance(given, dict):
        given = list(given.items())
    if not isinstance(given, list | tuple):
        raise ValueError("it should be written as {risks: list, legal: yes_no}")
    fields: dict[str, tuple[str, str]] = {}
    for entry in given:
        pair = (entry.name, entry.type) if isinstance(entry, DraftedField) else entry
        if not isinstance(pair, list | tuple) or len(pair) != 2:
            raise ValueError("it should be written as {risks: list, legal: yes_no}")
        name, type_ = str(pair[0]).strip(), field_name(pair[1]).replace("/", "_")
        if not re.fullmatch(r"\w[\w -]{0,63}", name):
            raise ValueError(
                f"a field cannot be called '{one_line(name)}'. Use up to 64 letters, digits, spaces, - and _"
            )
        if type_ not in get_args(FieldType):
            raise ValueError(
                f"'{name}' cannot have the type '{one_line(type_)}'. Choose from {', '.join(get_args(FieldType))}"
            )
        if fold(name) in fields:
            raise ValueError(f"'{name}' is given twice")
        fields[fold(name)] = name, type_
    if len(fields) > MAX_FIELDS:
        raise ValueError(f"there are {len(fields):,} fields, and the limit is {MAX_FIELDS}")
    return tuple(fields.values())


def valid_fields(typed: str, stored: str) -> str:
    """The valid entries of `typed`. An invalid entry falls back to the `stored` field of that name."""
    before = {fold(pair[0]): pair for pair in _typed_pairs(stored)}
    valid: tuple[tuple[str, str], ...] = ()
    for pair in _typed_pairs(typed)[:MAX_FIELDS]:
        for candidate in (pair, before.get(fold(pair[0]))):
            with suppress(ValueError):
                valid = _as_pairs([*valid, candidate])
                break
    return "\n".join(map(": ".join, valid))


StepFields = Annotated[
    tuple[tuple[str, FieldType], ...], BeforeValidator(_as_pairs), PlainSerializer(lambda pairs: dict(pairs))
]


class Reference(NamedTuple):
    """A reference to another step's field, such as `scope.risks` or `not scope.legal`."""

    step: str
    field: str
    is_negated: bool = False

    @classmethod
    def read(cls, text: str, needs: tuple[str, ...]) -> "Reference":
        step, _, field = text.strip().rpartition(".")
        is_negated = step not in needs and fold(step).startswith("not ")
        return cls(step[4:].strip() if is_negated else step, field.strip(), is_negated)

    def __str__(self) -> str:
        return f"{'not ' * self.is_negated}{self.step}.{self.field}"


def format_field_value(value: object) -> str:
    """Format a field's value as a user would type it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "; ".join(value) if isinstance(value, list) else str(value)
