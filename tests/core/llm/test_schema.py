from typing import Literal

import pytest
from pydantic import BaseModel, Field

from autoagents_studio.core.llm.schema import Unusable, outline, parse, schema_of, without_limits


class Part(BaseModel):
    name: str = Field("", pattern="^[A-Z]", description="who")
    kind: Literal["only"] = "only"


class Whole(BaseModel):
    name: str = ""
    parts: list[Part] = Field([], max_length=2)
    lead: Part | None = Field(None, description="beside a reference")
    note: str | None = None


@pytest.mark.parametrize(
    "wrapping",
    [
        "%s",
        "```json\n%s\n```",
        "Sure, here it is:\n%s\nAnything else?",
        '<think>Perhaps {"name": "Wrong"}?</think>%s',
        'The task holds {"a": {b}}, {braces} and a stray {, so:\n%s',
        'Not {} or {"other": 1} but %s',
        "[%s]",
    ],
)
def test_json_is_read_wherever_it_stands(talk, wrapping):
    assert talk.decide(wrapping % '{"name": "Right", "note": null}', form=Whole) == Whole(name="Right")
    assert len(talk.requests) == 1


def test_a_think_tag_or_a_line_break_inside_a_string_is_text():
    assert parse('```json\n{"name": "a</think>\nb"}\n```', Whole).name == "a</think>\nb"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('{"parts": [{"name": "Inner"}, {"name": "Cu', "broken"),
        ('{"name": oops, "parts": [{"name": "Inner"}]}', "broken"),
        ('{parts: [{"name": "Inner"}]}', "broken"),
        ('{"parts": [{"name": "lower"}]}', "parts.0.name"),
        ('{"parts":' * 5000, "broken"),
        ("I cannot.", "no JSON object"),
    ],
    ids=lambda value: value[:20],
)
def test_no_part_of_a_bad_reply_passes_for_the_whole(text, complaint):
    with pytest.raises(Unusable, match=complaint):
        parse(text, Whole)


def test_a_schema_is_strict_with_no_references_and_optional_fields_may_be_null():
    schema = without_limits(schema_of(Whole))
    part = {
        "type": "object",
        "properties": {"name": {"type": "string", "description": "who"}, "kind": {"type": "string", "enum": ["only"]}},
        "required": ["name", "kind"],
        "additionalProperties": False,
    }
    assert (schema["required"], schema["additionalProperties"]) == (["name", "parts", "lead", "note"], False)
    assert schema["properties"] == {
        "name": {"type": "string"},
        "parts": {"type": "array", "items": part},
        "lead": part | {"type": ["object", "null"]},
        "note": {"type": ["string", "null"]},
    }


def test_a_narrowed_schema_shows_its_choices_in_the_outline():
    schema = schema_of(Whole, {"lead": None, "parts.kind": None, "parts.name": {"enum": ["A", "B"]}})
    assert outline(schema) == '{"name": <string>, "parts": [{"name": "A" or "B"}, ...], "note": <string or null>}'
