"""Decisions as JSON: the schema that every provider takes, its outline for the prompt, and reading the reply."""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from .messages import Json

Form = TypeVar("Form", bound=BaseModel)

LIMITS = ("minItems", "maxItems", "minLength", "maxLength", "minimum", "maximum")


class Unusable(ValueError):
    """Why a reply cannot be used, in words for the model that wrote it."""


def schema_of(form: type[BaseModel], narrowed: Mapping[str, Json | None] | None = None) -> Json:
    """A strict schema with no references.

    `narrowed` adds keywords at paths such as `steps.agents`, or leaves a field out. An `enum` on a list holds its items.
    """
    source = _json_schema(form)

    def build(node: Json, path: str) -> Json:
        if "$ref" in node:
            node = source["$defs"][node["$ref"].rpartition("/")[2]]
        built = {key: value for key, value in node.items() if key in ("type", "enum", *LIMITS)}
        if "description" in node and "properties" not in node:
            built["description"] = node["description"]
        if "items" in node:
            built["items"] = build(node["items"], path)
        if "properties" in node:
            fields: Json = {}
            for name, inner in node["properties"].items():
                below = f"{path}.{name}".lstrip(".")
                if (extra := (narrowed or {}).get(below, {})) is not None:
                    fields[name] = _narrow(build(inner, below), extra)
            built |= {"properties": fields, "required": list(fields), "additionalProperties": False}
        return built

    return {"title": form.__name__, **build(source, "")}


@cache
def _json_schema(form: type[BaseModel]) -> Json:
    return form.model_json_schema()


def _narrow(node: Json, extra: Json) -> Json:
    if "enum" in extra and "items" in node:
        rest = {key: value for key, value in extra.items() if key != "enum"}
        return node | rest | {"items": node["items"] | {"enum": extra["enum"]}}
    return node | extra


def without_limits(node: Json) -> Json:
    """Azure refuses a schema that limits lengths or counts."""
    plain = {key: value for key, value in node.items() if key not in LIMITS}
    if "items" in node:
        plain["items"] = without_limits(node["items"])
    if "properties" in node:
        plain["properties"] = {name: without_limits(inner) for name, inner in node["properties"].items()}
    return plain


def outline(node: Json) -> str:
    """The schema as a model reads it best, in a third of the tokens. Some servers never show it the schema itself."""
    if "properties" in node:
        return "{" + ", ".join(f'"{name}": {outline(inner)}' for name, inner in node["properties"].items()) + "}"
    if "items" in node:
        return f"[{outline({'description': node.get('description')} | node['items'])}, ...]"
    if "enum" in node:
        return " or ".join(json.dumps(option, ensure_ascii=False) for option in node["enum"])
    return f"<{node.get('description') or node.get('type', 'value')}>"


def parse(text: str, form: type[Form]) -> Form:
    """Read the first JSON object that fits the form, wherever it stands among fences and prose."""
    decoder, complaint = json.JSONDecoder(strict=False), ""
    position = text.rfind("</think>") if not text.lstrip().startswith("{") else 0
    position = text.find("{", max(position, 0))
    while position >= 0:
        try:
            found, end = decoder.raw_decode(text, position)
            return form.model_validate(_without_nulls(found))
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:5])
            complaint = complaint or "; ".join(faults)
        except (ValueError, RecursionError) as error:
            # What follows the opening of a broken object is its inside, where no part may pass for the whole.
            end = max(getattr(error, "pos", len(text)), position + 1)
            if text[position + 1 :].lstrip().startswith('"'):
                raise Unusable(f"The JSON is broken: {error}.") from None
        position = text.find("{", end)
    raise Unusable(complaint or "The reply holds no JSON object.")


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(inner) for key, inner in value.items() if inner is not None}
    return [_without_nulls(inner) for inner in value] if isinstance(value, list) else value
