"""Structured replies: a portable JSON schema, its outline for the prompt, parsing, and limits on list lengths."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, reduce
from itertools import islice
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from .messages import Json
from .models.profile import Budgets

Form = TypeVar("Form", bound=BaseModel)

LIMITS = ("minItems", "maxItems", "minLength", "maxLength", "minimum", "maximum", "pattern", "format")
MAX_OBJECTS_TRIED = 200
STRING_OR_BRACE = re.compile(r'"(?:[^"\\]|\\.)*+"|[{}]', re.S)
TOKENS_PER_STEP = 300
"""Reply tokens allowed per step. A step's row needs far fewer, but the last step's reply must cover every step."""
MIN_STEPS = 3
"""Two parallel steps, and one that joins them."""


class Unusable(ValueError):
    """A reply cannot be used. The message is addressed to the model that wrote it."""


class OpenForm(BaseModel):
    """A reply whose keys the user chose. Its nulls are answers, where any other form's stand for defaults."""

    model_config = ConfigDict(extra="allow")


def object_schema(properties: Mapping[str, Json]) -> Json:
    return {
        "type": "object",
        "properties": dict(properties),
        "required": list(properties),
        "additionalProperties": False,
    }


def schema_of(form: type[BaseModel], *narrowings: Mapping[str, Json | None]) -> Json:
    """Builds a strict schema with no references.

    A narrowing adds keywords at a path such as `steps.agents`, or omits the field with None. On a list, `enum`
    constrains the items.
    """
    source = _json_schema(form)

    def build(node: Json, path: str) -> Json:
        if "anyOf" in node:  # an optional field: a strict schema requires it all the same, so it may be null
            (inner,) = (option for option in node["anyOf"] if option.get("type") != "null")
            return nullable(build({key: value for key, value in node.items() if key != "anyOf"} | inner, path))
        if "$ref" in node:
            node = source["$defs"][node["$ref"].rpartition("/")[2]] | node
        if "const" in node:
            node = node | {"enum": [node["const"]]}
        built = {key: value for key, value in node.items() if key in ("type", "enum", *LIMITS)}
        if "description" in node and "properties" not in node:
            built["description"] = node["description"]
        if "items" in node:
            built["items"] = build(node["items"], path)
        if "properties" in node:
            fields: Json = {}
            for name, inner in node["properties"].items():
                below = f"{path}.{name}".lstrip(".")
                extras = [narrowing.get(below, {}) for narrowing in narrowings]
                if None not in extras:
                    fields[name] = reduce(_narrow, filter(None, extras), build(inner, below))
            built |= object_schema(fields)
        return built

    return {"title": form.__name__, **build(source, "")}


@cache
def _json_schema(form: type[BaseModel]) -> Json:
    return form.model_json_schema()


def nullable(node: Json) -> Json:
    return node | {"type": [node["type"], "null"]} | ({"enum": [*node["enum"], None]} if "enum" in node else {})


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
    for key in node.keys() & {"properties", "$defs"}:
        plain[key] = {name: without_limits(inner) for name, inner in node[key].items()}
    for key in node.keys() & {"anyOf", "oneOf"}:
        plain[key] = list(map(without_limits, node[key]))
    return plain


def outline(node: Json) -> str:
    """Renders a schema for the prompt, in a third of the tokens. Some servers never show the model the schema."""
    or_null = " or null" if isinstance(node.get("type"), list) and "null" in node["type"] else ""
    if "properties" in node:
        fields = ", ".join(f'"{name}": {outline(inner)}' for name, inner in node["properties"].items())
        return f"{{{fields}}}{or_null}"
    if options := node.get("anyOf") or node.get("oneOf"):
        described = {"description": node.get("description")}
        return " or ".join(outline(one if one.get("type") == "null" else described | one) for one in options)
    if "$ref" in node:
        return f"<another {node['$ref'].rpartition('/')[2]}>"
    if "items" in node:
        return f"[{outline({'description': node.get('description')} | node['items'])}, ...]{or_null}"
    if "enum" in node and "title" not in node:  # one with a title is only described, since the prompt has its options
        return " or ".join(json.dumps(option, ensure_ascii=False) for option in node["enum"])
    kind = node.get("type", "value")
    return f"<{node.get('description') or (kind if isinstance(kind, str) else ' or '.join(kind))}>"


def parse(text: str, form: type[Form]) -> Form:
    """Parses the first JSON object that fits the form, ignoring code fences and prose around it."""
    if not text.lstrip().startswith(("{", "```")):
        text = text.split("</think>", 1)[-1]
    found = list(islice(json_objects(text), MAX_OBJECTS_TRIED))
    # Where every field has a default, a stray `{}` in the prose would fit as well as the real reply.
    candidates = [item for item in found if isinstance(item, str) or item.keys() & form.model_fields.keys()] or found
    complaints = []
    for item in candidates:
        if isinstance(item, str):
            complaints.append(item)
            continue
        try:
            return form.model_validate(item if form is OpenForm else _without_nulls(item))
        except ValidationError as error:
            problems = (f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}" for problem in error.errors()[:5])
            complaints.append("; ".join(problems))
        except RecursionError:
            complaints.append("The JSON is nested too deeply.")
    raise Unusable(complaints[-1] if complaints else "The reply holds no JSON object.")


def json_objects(text: str) -> Iterator[Json | str]:
    """Yields each outermost object, or an error message for a broken one. Objects inside a broken one are skipped."""
    decoder, end = json.JSONDecoder(strict=False), 0
    for opening in re.finditer(r"""\{\s*(?:["'}]|\w+\s*:|//|\Z)""", text):
        if opening.start() >= end:
            try:
                found, end = decoder.raw_decode(text, opening.start())
            except (ValueError, RecursionError) as error:
                found, end = f"The JSON is broken: {error}.", _end_of_object(text, opening.start())
            yield found


def _end_of_object(text: str, start: int) -> int:
    depth = 0
    for token in STRING_OR_BRACE.finditer(text, start):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if not depth:
            return token.end()
    return len(text)


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(inner) for key, inner in value.items() if inner is not None}
    return [_without_nulls(inner) for inner in value] if isinstance(value, list) else value


@dataclass(frozen=True)
class ListLimits:
    """Maximum list lengths in a decision. A model with short replies gets small teams, plans and reviews."""

    steps: int
    agents: int
    findings: int
    agents_per_step: int = 1
    """For a first plan. A small model gives the last step to the whole team, and each agent copies the one before."""
    opening_characters: int = 120
    """Shown of each attachment. Given half a table, a small model writes misread figures into the plan."""

    def limits(self) -> dict[str, Json | None]:
        """Narrowings that limit each list. Without them, a small model fills a list until its reply is truncated."""
        most = {
            **dict.fromkeys(("steps", "steps.needs", "remove_steps", "about"), self.steps),
            **dict.fromkeys(("agents", "steps.agents", "remove_agents"), self.agents),
            "findings": self.findings,
        }
        return {path: {"maxItems": number} for path, number in most.items()}


def sizes_for(budgets: Budgets) -> ListLimits | None:
    if budgets.most_words is None:
        return None
    steps = max(MIN_STEPS, budgets.output_tokens // TOKENS_PER_STEP)
    return ListLimits(steps=steps, agents=steps - 1, findings=steps // 2)
