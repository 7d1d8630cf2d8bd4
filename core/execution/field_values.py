"""Extracts a step's typed fields from its final output."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StrictInt, TypeAdapter, ValidationError

from ..design.step_fields import FieldType
from ..llm.caller import Caller
from ..llm.messages import Json, Message, Speaker
from ..llm.purposes import Purpose
from ..llm.schema import Unusable
from ..text.strings import fold
from .active_step import ActiveStep

_LAX = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)
TYPES: dict[FieldType, tuple[Json, TypeAdapter[Any]]] = {
    "text": ({"type": "string"}, TypeAdapter(str, config=_LAX)),
    "number": ({"type": "number"}, TypeAdapter(StrictInt | Annotated[float, Field(allow_inf_nan=False)])),
    "yes_no": ({"type": "boolean"}, TypeAdapter(bool)),
    "list": ({"type": "array", "items": {"type": "string"}}, TypeAdapter(list[str], config=_LAX)),
}


class Fields(BaseModel):
    model_config = ConfigDict(extra="allow")


async def field_values(step: ActiveStep) -> Json:
    agent = step.assignment.agents[-1]
    speaker = Speaker("agent", agent.name, Purpose.FIELDS, agent)
    decide = partial(read_fields, step.caller, speaker, step.assignment.step.fields)
    return await step.prompts.ask(
        Purpose.FIELDS, decide, entries=[step.short_term_memory.draft] if step.short_term_memory.draft else []
    )


async def read_fields(
    caller: Caller, speaker: Speaker, fields: Sequence[tuple[str, FieldType]], messages: list[Message]
) -> Json:
    properties = {name: TYPES[type_][0] for name, type_ in fields}
    schema = {"title": "Fields", "type": "object", "properties": properties, "required": list(properties)}

    def use(reply: Fields) -> Json:
        raw = {fold(name): value for name, value in (reply.model_extra or {}).items()}
        return {name: _validated(name, type_, raw.get(fold(name))) for name, type_ in fields}

    return await caller.decide(speaker, messages, Fields, schema | {"additionalProperties": False}, use)


def _validated(name: str, type_: FieldType, raw: object) -> object:
    schema, adapter = TYPES[type_]
    try:
        value = adapter.validate_python(None if type_ == "number" and isinstance(raw, bool) else raw)
    except ValidationError:
        raise Unusable(
            f"The field '{name}' is missing, or is no JSON {schema['type']}{' of strings' * (type_ == 'list')}."
        ) from None
    return [entry for entry in value if entry] if type_ == "list" else value
