"""The schema of a tool's arguments, for a model that gives them as a JSON decision."""

from typing import Any
from urllib.parse import unquote

from ..llm.messages import Json

DEFINITIONS = ("$defs", "definitions")
SCHEMAS_BY_NAME = ("properties", "patternProperties", "dependentSchemas")
LITERALS = ("const", "default", "enum", "examples")
# Definitions that each use the next one twice would double the schema at every level.
MOST_NODES = 1000
MOST_LEVELS = 16


def arguments_schema(parameters: Json) -> Json | None:
    """The required arguments, or all where none is required. None if the tool takes none.

    References are written out, since llama.cpp breaks on nested ones, OpenAI refuses one beside a description, and the
    prompt's outline cannot follow them. Those that are recursive, or too many, stay as bare references into `$defs`.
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


class _Inliner:
    def __init__(self, document: Json) -> None:
        self._document = document
        self._nodes = 0
        self._kept: list[str] = []
        self._names: dict[str, str] = {}

    def inlined(self, node: object, path: tuple[str, ...]) -> Json:
        """`path` has an entry for each level above: the reference that led there, or else nothing."""
        self._nodes += 1
        if not isinstance(node, dict):  # `true` is a schema too, of any value
            return {}
        rest = {key: value for key, value in node.items() if key not in ("$ref", "$id", *DEFINITIONS)}
        match node:
            case {"$ref": str(reference)} if (target := self._target(reference)) is not None:
                if reference in path or len(path) > MOST_LEVELS or self._nodes > MOST_NODES:
                    return self._bare(reference)
                return self.inlined(target | rest, (*path, reference))
            case {"allOf": [dict(only)]}:  # how older generators put a description beside a reference
                del rest["allOf"]
                return self.inlined(only | rest, (*path, ""))
            case {"items": list()}:  # the older spelling of a tuple
                rest["prefixItems"] = rest.pop("items")
        return {key: self._under(key, value, (*path, "")) for key, value in rest.items()}

    def definitions(self) -> Json:
        found: Json = {}
        for reference in self._kept:  # it grows meanwhile
            built = self.inlined(self._target(reference), (reference,))
            found[self._names[reference]] = {} if built == self._bare(reference) else built
        return found

    def _under(self, keyword: str, value: object, path: tuple[str, ...]) -> object:
        if keyword in LITERALS:
            return value
        if keyword in SCHEMAS_BY_NAME:
            return {name: self.inlined(one, path) for name, one in value.items()} if isinstance(value, dict) else {}
        if keyword in ("anyOf", "oneOf") and isinstance(value, list):
            return [self.inlined(one, path) for one in value]
        if keyword == "items" or isinstance(value, dict):
            return self.inlined(value, path)
        return [self._under("", one, path) for one in value] if isinstance(value, list) else value

    def _bare(self, reference: str) -> Json:
        if reference not in self._names:
            self._kept.append(reference)
            name = reference.rpartition("/")[2]
            is_free = name.isascii() and name.isidentifier() and name not in self._names.values()
            self._names[reference] = name if is_free else str(len(self._kept))
        return {"$ref": f"#/$defs/{self._names[reference]}"}

    def _target(self, reference: str) -> Json | None:
        """None if it is not in this document. Nothing is fetched, so such an argument may be any value."""
        start, *steps = unquote(reference).split("/")
        node: Any = self._document if start == "#" else None
        for step in steps:
            children = {str(number): one for number, one in enumerate(node)} if isinstance(node, list) else node
            node = children.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(children, dict) else None
        return node if isinstance(node, dict) else None
