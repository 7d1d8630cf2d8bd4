"""The named values that a step returns beside its text, and how other steps refer to one."""

import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal, NamedTuple, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, PlainSerializer

from ..errors import BadInput
from ..text.strings import fold, one_line, suggest
from ..values import Value
from .fields import Names, as_list, field_name
from .files import notation

FieldType = Literal["text", "number", "yes_no", "list", "date", "choice"]
MAX_FIELDS = 100
MAX_CHOICES = 100
ATTACHMENTS, FOLDERS, PARTS = SOURCES = ("attachments", "folders", "parts")
"""The values of `for_each` that do not refer to a list field."""
HOW_TO_WRITE = "it should be written as {risks: list, legal: yes_no}"


class StepField(Value):
    name: str
    type: FieldType = "text"
    question: str = ""
    """With one, the value is read from the attachments, with a quote. Without, it is read from the step's output."""
    choices: tuple[str, ...] = ()

    def written(self) -> object:
        """As a team file has it: the type alone, where that says all."""
        more = self.model_dump(mode="json", exclude={"name", "type"}, exclude_defaults=True)
        return {"type": self.type, **more} if more else self.type

    def __str__(self) -> str:
        kind = " or ".join(self.choices) if self.type == "choice" else self.type
        return f"{self.name}: {kind}{f' ({self.question})' if self.question else ''}"


class DraftedField(BaseModel):
    """A strict schema has no mapping with free keys, so the Planner lists them."""

    name: str
    question: str = Field("", description="what to ask of the attachments, or empty")
    type: FieldType
    choices: Names = Field([], description="for a choice, one of the answers")


class DraftedCondition(BaseModel):
    field: str
    value: Annotated[str, BeforeValidator(lambda given: format_field_value(given))]


def _pairs(given: Any, how_to_write: str) -> list[Any]:
    """The entries of a mapping, of a list, or of a cell that has either YAML or the likes of `a: list, b: text`."""
    if isinstance(given, str) and given.strip().startswith("{"):
        try:
            given = notation.parse(f"# a cell\n{given}") or {}  # after a comment, braces are read as YAML too
        except BadInput as error:
            raise ValueError(str(error).rstrip(".")) from None
    elif isinstance(given, str):
        entries = filter(str.strip, re.split(r"[,;\n]", re.sub(r"""["']""", "", given)))
        given = [entry.rpartition(":")[::2] if ":" in entry else (entry, None) for entry in entries]
    if not isinstance(given, dict | list | tuple):
        raise ValueError(how_to_write)
    return list(given.items() if isinstance(given, dict) else given)


def _as_field(entry: Any) -> StepField:
    if isinstance(entry, StepField | DraftedField):
        entry = entry.name, entry.model_dump(exclude={"name"})
    if not isinstance(entry, list | tuple) or len(entry) != 2:
        raise ValueError(HOW_TO_WRITE)
    name, given = str(entry[0]).strip(), entry[1] if isinstance(entry[1], dict) else {"type": entry[1]}
    spec, known = {field_name(key): value for key, value in given.items()}, ("type", "question", "choices")
    if not re.fullmatch(r"\w[\w -]{0,63}", name):
        raise ValueError(f"a field cannot be called '{one_line(name)}'. Use up to 64 letters, digits, spaces, - and _")
    if unknown := [key for key in spec if key not in known]:
        raise ValueError(
            f"'{name}' has the unknown key '{one_line(unknown[0])}'. {suggest(unknown[0], known).rstrip('.')}"
        )
    listed, question = as_list(spec.get("choices")), spec.get("question") or ""
    if not isinstance(listed, list | tuple) or len(listed) > MAX_CHOICES or not isinstance(question, str):
        raise ValueError(f"'{name}' should have a text as its question, and a list of up to {MAX_CHOICES} choices")
    choices = {fold(str(one)): str(one).strip() for one in listed if str(one).strip()}
    type_ = field_name(spec.get("type") or ("choice" if choices else "text")).replace("/", "_")
    if type_ not in get_args(FieldType):
        raise ValueError(
            f"'{name}' cannot have the type '{one_line(type_)}'. Choose from {', '.join(get_args(FieldType))}"
        )
    return StepField(name=name, type=type_, question=question.strip(), choices=list(choices.values()))


def _as_fields(given: Any) -> tuple[StepField, ...]:
    if len(entries := _pairs(given, HOW_TO_WRITE)) > MAX_FIELDS:
        raise ValueError(f"there are {len(entries):,} fields, and the limit is {MAX_FIELDS}")
    fields: dict[str, StepField] = {}
    for field in map(_as_field, entries):
        if fields.setdefault(fold(field.name), field) is not field:
            raise ValueError(f"'{field.name}' is given twice")
    return tuple(fields.values())


def _valid_drafts(fields: list[DraftedField]) -> list[DraftedField]:
    """Raises while the Planner's reply is read, so that a bad name goes back to it."""
    _as_fields(fields)
    return fields


def _as_conditions(given: Any) -> list[Any]:
    how_to_write = "it should be written as {status: unpaid}"
    pairs = [(given.field, given.value)] if isinstance(given, DraftedCondition) else _pairs(given, how_to_write)
    if not all(
        isinstance(pair, list | tuple) and len(pair) == 2 and isinstance(pair[1], str | int | float) for pair in pairs
    ):
        raise ValueError(how_to_write)
    return [(str(name).strip(), value.strip() if isinstance(value, str) else value) for name, value in pairs]


StepFields = Annotated[
    tuple[StepField, ...],
    BeforeValidator(_as_fields),
    PlainSerializer(lambda fields: {field.name: field.written() for field in fields}),
]
DraftedFields = Annotated[list[DraftedField], AfterValidator(_valid_drafts)]
Conditions = Annotated[
    tuple[tuple[str, str | bool | int | float], ...],
    BeforeValidator(_as_conditions),
    PlainSerializer(lambda pairs: dict(pairs)),
]


def field_named(fields: Sequence[StepField], name: str) -> StepField | None:
    return next((field for field in fields if fold(field.name) == fold(name)), None)


def field_errors(fields: Sequence[StepField]) -> Iterator[str]:
    for field in fields:
        if field.type == "choice" and not field.choices:
            yield f"its field '{field.name}' is a choice, and has none. List the possible answers."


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
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "; ".join(value) if isinstance(value, list) else str(value)
