"""The schema of a tool's arguments, for a model that gives them as a JSON decision."""

from typing import Any
from urllib.parse import unquote

from ..llm.messages import Json

DEFINITIONS = ("$defs", "definitions")
OPTIONS = ("allOf", "anyOf", "oneOf")
SCHEMAS_BY_NAME = ("properties", "patternProperties", "dependentSchemas")
LITERALS = ("const", "default", "enum", "examples")
# Definitions that each use the next one twice would double the schema at every level.
MAX_NODES = 1000
MAX_LEVELS = 16


def arguments_schema(parameters: Json) -> Json | None:
    """A schema of the required arguments, or of all if none is required. None if the tool takes none.

    References are inlined, since llama.cpp breaks on nested ones, OpenAI refuses one beside a description, and the
    prompt's outline cannot follow them. Recursive or excess ones stay as bare references into `$defs`.
    """
    inliner = _Inliner(parameters)
    # Beside a reference at the root, an empty list of properties would hide those of the definition.
    root = inliner.inlined({key: value for key, value in parameters.items() if value}, ("#",))
    fields, required = root.get("properties", {}), root.get("required")
    names = required if required and isinstance(required, list) else fields
    if not (asked := {name: fields.get(name, {}) for name in map(str, names)}):
        return None
    schema: Json = {"title": "Arguments", "type": "object", "properties": asked, "required": list(asked)}
    definitions = inliner.definitions()
    return schema | {"additionalProperties": False} | ({"$defs": definitions} if definitions else {})


def without_root_options(parameters: Json) -> Json:
    """Providers refuse anyOf, oneOf and allOf at the root of a tool's schema, so their properties are put together.

    The tool itself still refuses arguments that fit none of the options.
    """
    if not parameters.keys() & OPTIONS:
        return parameters
    flat = {key: value for key, value in parameters.items() if key not in OPTIONS}
    properties, required = dict(flat.get("properties") or {}), list(flat.get("required") or ())
    for keyword in (one for one in OPTIONS if isinstance(parameters.get(one), list)):
        inliner = _Inliner(parameters)
        options = [without_root_options(inliner.inlined(one, ("#",))) for one in parameters[keyword]]
        flat["$defs"] = flat.get("$defs", {}) | inliner.definitions()
        for name, schema in (pair for option in options for pair in option.get("properties", {}).items()):
            other = properties.get(name, schema)
            properties[name] = (
                schema if other == schema else {"allOf" if keyword == "allOf" else "anyOf": [other, schema]}
            )
        needed = [name for option in options for name in option.get("required", ())]
        required += [name for name in needed if keyword == "allOf" or needed.count(name) == len(options)]
    flat = {key: value for key, value in flat.items() if value != {} and key != "additionalProperties"}
    return flat | {"type": "object", "properties": properties, "required": list(dict.fromkeys(required))}


class _Inliner:
    def __init__(self, document: Json) -> None:
        self._document = document
        self._nodes = 0
        self._kept: list[str] = []
        self._names: dict[str, str] = {}

    def inlined(self, node: object, path: tuple[str, ...]) -> Json:
        """Inlines the references in `node`. `path` has, for each level above, the reference followed or ""."""
        self._nodes += 1
        if not isinstance(node, dict):  # `true` is a schema too, of any value
            return {}
        rest = {key: value for key, value in node.items() if key not in ("$ref", "$id", *DEFINITIONS)}
        match node:
            case {"$ref": str(reference)} if (target := self._target(reference)) is not None:
                if reference in path or len(path) > MAX_LEVELS or self._nodes > MAX_NODES:
                    return self._bare_reference(reference)
                return self.inlined(target | rest, (*path, reference))
            case {"allOf": [dict(only)]}:  # how older generators put a description beside a reference
                del rest["allOf"]
                return self.inlined(only | rest, (*path, ""))
            case {"items": list()}:  # the older spelling of a tuple
                rest["prefixItems"] = rest.pop("items")
        return {key: self._inline_keyword(key, value, (*path, "")) for key, value in rest.items()}

    def definitions(self) -> Json:
        found: Json = {}
        for reference in self._kept:  # the list grows during the loop
            built = self.inlined(self._target(reference), (reference,))
            found[self._names[reference]] = {} if built == self._bare_reference(reference) else built
        return found

    def _inline_keyword(self, keyword: str, value: object, path: tuple[str, ...]) -> object:
        if keyword in LITERALS:
            return value
        if keyword in SCHEMAS_BY_NAME:
            return {name: self.inlined(one, path) for name, one in value.items()} if isinstance(value, dict) else {}
        if keyword in ("anyOf", "oneOf") and isinstance(value, list):
            return [self.inlined(one, path) for one in value]
        if keyword == "items" or isinstance(value, dict):
            return self.inlined(value, path)
        return [self._inline_keyword("", one, path) for one in value] if isinstance(value, list) else value

    def _bare_reference(self, reference: str) -> Json:
        if reference not in self._names:
            self._kept.append(reference)
            name = reference.rpartition("/")[2]
            is_free = name.isascii() and name.isidentifier() and name not in self._names.values()
            self._names[reference] = name if is_free else str(len(self._kept))
        return {"$ref": f"#/$defs/{self._names[reference]}"}

    def _target(self, reference: str) -> Json | None:
        """Resolves a reference within this document, or gives None. Nothing is fetched: any value is then allowed."""
        start, *steps = unquote(reference).split("/")
        node: Any = self._document if start == "#" else None
        for step in steps:
            children = {str(number): one for number, one in enumerate(node)} if isinstance(node, list) else node
            node = children.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(children, dict) else None
        return node if isinstance(node, dict) else None
