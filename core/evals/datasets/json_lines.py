"""Reads JSON Lines, even if the records are indented or wrapped in a list."""

import json
import re
from collections.abc import Iterator

from ...design.fields import field_name
from ...design.files.notation import unfenced
from ...errors import BadInput
from ...llm.messages import Json
from ...tables.reading import refuse_large
from ...text.strings import decode

RECORD_SEPARATOR = re.compile(r"(?:[\s,\[\]\ufeff\x1a]+|(?:#|//).*)*+")


def text_of(name: str, data: bytes) -> str:
    refuse_large(name, data)
    return unfenced(decode(data))


def records(name: str, text: str) -> Iterator[tuple[str, Json]]:
    """Yields each record with its location, for errors. Numbers stay strings, as typed."""
    decoder, position, line = json.JSONDecoder(parse_float=str, parse_int=str, strict=False), 0, 1
    while (gap := RECORD_SEPARATOR.match(text, position)) and (start := gap.end()) < len(text):
        line += text.count("\n", position, start)
        location = f"{name}, line {line}"
        try:
            record, position = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise BadInput(
                f"{name}, line {error.lineno}, column {error.colno} is not valid JSON. "
                "Look there for an extra comma, or a missing quotation mark or bracket."
            ) from None
        except RecursionError:
            record = None
        if not isinstance(record, dict):
            raise BadInput(f"{location} is not a JSON object. Each line should contain one, from {{ to }}.")
        line += text.count("\n", start, position)
        fields = {field_name(key): value for key, value in record.items()}
        try:
            json.dumps(fields, ensure_ascii=False).encode()
        except UnicodeEncodeError:
            raise BadInput(
                f"{location} contains half of a \\u pair, which is not a valid character. Remove it."
            ) from None
        yield location, fields
