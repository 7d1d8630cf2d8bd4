"""Reads and writes JSON and YAML. Parsing never silently changes or drops what was typed."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import takewhile
from typing import Any

import yaml

from ...errors import BadInput
from ...text.strings import one_line
from ...warnings import StudioWarning, WarningCode

MAX_DEPTH = 8
NULLS = ("", "~", "null", "Null", "NULL")
FENCED = re.compile(r"\s*+```\w*+ *+(?=[\r\n])(.*\n)```\s*+", re.S)
LINE_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
JSON_START = re.compile(r"(?:\s|//[^\n]*+)*+\{")


def unfenced(text: str) -> str:
    """Strip an enclosing Markdown code fence, as text copied from a chat often has."""
    return fenced[1] if (fenced := FENCED.fullmatch(text)) else text


def parse(text: str) -> object:
    """Numbers, and in YAML every scalar but null, stay as typed, so a step called `no` or `1.10` keeps its name."""
    text = unfenced(text)
    try:
        if JSON_START.match(text):
            return json.loads(text, object_pairs_hook=_without_duplicates, parse_float=str, strict=False)
        return _document(yaml.parse(text, yaml.CSafeLoader))
    except json.JSONDecodeError as error:
        place, advice = f"line {error.lineno}, column {error.colno}", "JSON allows no comments and no trailing commas."
        raise BadInput(f"The JSON is broken at {place}: {error.msg}. {advice}") from None
    except yaml.MarkedYAMLError as error:
        place = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        advice = "Indent with spaces, and put quotes around text that contains ': '."
        raise BadInput(f"The YAML is broken{place}: {error.problem}. {advice}") from None
    except (yaml.YAMLError, ValueError, RecursionError):
        raise BadInput("This is not a team file: it cannot be read as JSON or YAML text.") from None


def comment_warnings(text: str, prose_fields: Collection[str]) -> list[StudioWarning]:
    """Warn of unquoted YAML values that a `#`, anchor or tag probably truncated by accident. The text must parse.

    A comment counts as intended if a space follows its `#`. In `prose_fields`, it also needs two spaces before it.
    """
    if JSON_START.match(unfenced(text)):
        return []
    lines, warnings, key = LINE_BREAK.split(unfenced(text)), [], ""
    first_line = 1 if unfenced(text) == text else text.count("\n", 0, text.index("```")) + 1
    for event in yaml.parse(unfenced(text), yaml.CSafeLoader):
        start, end = event.start_mark, event.end_mark
        if not (isinstance(event, yaml.ScalarEvent) and start and end):
            continue
        rest, below = lines[end.line][end.column :], "".join(lines[end.line + 1 : end.line + 2])
        if rest.lstrip().startswith(":"):
            key = event.value.strip().lower()
        elif event.style:
            continue
        elif key in prose_fields and (event.anchor or event.tag):
            warnings.append(_warning(start.line + first_line, lines[start.line][start.column :].split()[0], "a label"))
        elif re.match(r"\s+#\S" + (r"|\s#\s+\S" if key in prose_fields else ""), rest):
            warnings.append(_warning(end.line + first_line, rest))
        elif event.value and not rest.strip() and _looks_like_continuation(lines[start.line], below):
            warnings.append(_warning(end.line + first_line + 1, below))
    return warnings


def _looks_like_continuation(line: str, below: str) -> bool:
    """Whether `below` starts like `#42` and is indented like a continuation of this line's value."""
    comment = re.match(r"(\s+)#[^\s#-]", below)
    return comment is not None and len(comment[1]) > len(line) - len(line.lstrip(" -"))


def _warning(line: int, text: str, parsed_as: str = "a comment") -> StudioWarning:
    return WarningCode.YAML_COMMENT.of(line=line, text=one_line(text, 60), kind=parsed_as)


def as_json(document: object) -> str:
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def as_yaml(document: object) -> str:
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        # YAML reads these three as line breaks unless they are escaped, which only double quotes do.
        unusual = any(mark in value for mark in "\x85\u2028\u2029")
        return super().represent_scalar(tag, value, '"' if unusual else "|" if "\n" in value else style)


def _document(events: Iterator[Any]) -> object:
    """Built from the C parser's events: its own loader would follow aliases, and the Python one is ten times slower."""
    documents = [_value(event, events, 0) for event in events if isinstance(event, yaml.NodeEvent)]
    filled = [document for document in documents if document is not None]
    if len(filled) > 1:
        raise BadInput("The YAML contains several documents, separated by '---'. Keep one team in each file.")
    return filled[0] if filled else None


def _value(event: Any, events: Iterator[Any], depth: int) -> object:
    if isinstance(event, yaml.ScalarEvent):
        return None if not event.style and event.value in NULLS else event.value
    line = event.start_mark.line + 1
    if isinstance(event, yaml.AliasEvent):
        raise BadInput(f"Line {line} uses a YAML alias, which a team file may not. Write the value out.")
    if depth > MAX_DEPTH:
        raise BadInput(f"Line {line} is nested more deeply than anything in a team file. Check its brackets.")
    inside = takewhile(lambda inner: not isinstance(inner, yaml.CollectionEndEvent), events)
    items = [_value(inner, events, depth + 1) for inner in inside]
    if isinstance(event, yaml.SequenceStartEvent):
        return items
    return _without_duplicates(zip(items[::2], items[1::2], strict=True), f"the part that starts at line {line}")


def _without_duplicates(pairs: Iterable[tuple[Any, Any]], place: str = "one place") -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if str(name) in fields:
            raise BadInput(f"The field '{one_line(str(name))}' is given twice in {place}. Keep one of them.")
        fields[str(name)] = value
    return fields
