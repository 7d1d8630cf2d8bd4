"""Reads the fields that have no question from a step's final output."""

from collections.abc import Sequence
from functools import partial
from itertools import count

from ..design.field_types import is_ambiguous, misreading, typed_value
from ..design.step_fields import StepField
from ..llm.caller import Caller
from ..llm.messages import Json, Message, Speaker
from ..llm.purposes import Purpose
from ..llm.schema import OpenForm, Unusable, nullable, object_schema
from ..text.strings import fold
from .active_step import ActiveStep

ROWS = "rows"
AMBIGUOUS = "If the point in it separates thousands, give the number without it."
SCHEMAS: dict[str, Json] = {
    "text": {"type": "string"},
    "number": {"type": "number"},
    "yes_no": {"type": "boolean"},
    "list": {"type": "array", "items": {"type": "string"}},
    "date": {"type": "string", "description": "YYYY-MM-DD or null"},
}


async def field_values(step: ActiveStep, output: str) -> list[Json]:
    """One row of values or, where the step has `rows`, any number."""
    row, agent = step.assignment.step, step.assignment.agents[-1]
    speaker, fields = (
        Speaker("agent", agent.name, Purpose.FIELDS, agent),
        [one for one in row.fields if not one.question],
    )
    decide = partial(read_fields, step.caller, speaker, fields, output, has_rows=bool(row.rows))
    draft = step.short_term_memory.draft
    return await step.prompts.ask(Purpose.FIELDS, decide, entries=[draft] if draft else [])


async def read_fields(
    caller: Caller,
    speaker: Speaker,
    fields: Sequence[StepField],
    text: str,
    messages: list[Message],
    has_rows: bool = False,
) -> list[Json]:
    """`text`: what the values are read from, which shows how it writes numbers and dates."""
    tries = count()

    def value(field: StepField, given: Json, is_first: bool) -> object:
        try:
            typed = typed_value(field, given[fold(field.name)])
        except KeyError:
            raise Unusable(f"The field '{field.name}' is missing. If the text does not state it, give null.") from None
        except ValueError as error:
            raise Unusable(str(error)) from None
        doubt = misreading(field, typed, text, text) or AMBIGUOUS * is_ambiguous(field, typed, text, text)
        if doubt and is_first:
            raise Unusable(f"'{field.name}' is {typed}. {doubt}")
        return typed

    def use(reply: OpenForm) -> list[Json]:
        is_first = not next(tries)
        return [{field.name: value(field, row, is_first) for field in fields} for row in rows_in(reply, has_rows)]

    schema = reply_schema({field.name: value_schema(field) for field in fields}, {} if has_rows else None)
    return await caller.decide(speaker, messages, OpenForm, schema, use)


def value_schema(field: StepField) -> Json:
    return nullable(SCHEMAS.get(field.type) or {"type": "string", "enum": list(field.choices)})


def reply_schema(properties: dict[str, Json], row_limits: Json | None) -> Json:
    """One object with these properties or, with `row_limits`, a list of them."""
    row = object_schema(properties)
    listed = row if row_limits is None else object_schema({ROWS: {"type": "array", "items": row, **row_limits}})
    return {"title": "Fields", **listed}


def rows_in(reply: OpenForm, has_rows: bool) -> list[Json]:
    """The reply's rows, with their keys folded."""
    given = {fold(name): value for name, value in (reply.model_extra or {}).items()}
    rows = [given] if not has_rows else given[ROWS] or [] if ROWS in given else None
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise Unusable(f"'{ROWS}' should be a list of objects, which may be empty.")
    return [{fold(name): value for name, value in row.items()} for row in rows]
