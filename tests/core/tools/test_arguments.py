"""The schema by which a model without tool calls gives a tool's arguments."""

import json

import pytest
from jsonschema import Draft202012Validator
from pydantic import BaseModel, Field

from autoagents_studio.core.llm.schema import outline, without_limits
from autoagents_studio.core.tools.arguments import arguments_schema


class Town(BaseModel):
    postcode: int


class Address(BaseModel):
    town: Town = Field(description="Where it is.")


class Letter(BaseModel):
    to: list[Address]
    sender: Address | None
    urgent: bool = False


class Note(BaseModel):
    text: str
    replies: list["Note"] = Field([], description="The answers.")
    parent: "Note" = Field(None, description="What it answers.")


def ref(name):
    return {"$ref": f"#/$defs/{name}"}


def asking_for(value, **definitions):
    return {"type": "object", "properties": {"value": value}, "$defs": definitions}


def validator(parameters):
    schema = arguments_schema(parameters)
    assert outline(without_limits(schema)).startswith("{")
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


def test_definitions_are_written_out_and_still_hold():
    letter, address = validator(Letter.model_json_schema()), {"town": {"postcode": 1}}
    assert letter.is_valid({"to": [address], "sender": None})
    assert not letter.is_valid({"to": [address], "sender": {"town": {"postcode": "one"}}})
    assert "$ref" not in json.dumps(letter.schema)
    assert letter.schema["properties"]["to"]["items"]["properties"]["town"]["description"] == "Where it is."


@pytest.mark.parametrize(
    "parameters",
    [
        {"type": "object", "properties": {}} | Note.model_json_schema(),
        {
            "properties": {"text": {"type": "string"}, "replies": {"type": "array", "items": {"$ref": "#"}}},
            "required": ["text"],
        },
    ],
)
def test_a_recursive_definition_holds_at_any_depth(parameters):
    note = validator(parameters | {"required": ["text", "replies"]})

    def thread(last):
        return {"text": "a", "replies": [{"text": "b", "replies": [{"text": last, "replies": []}]}]}

    assert (note.is_valid(thread("c")), note.is_valid(thread(3))) == (True, False)


def test_a_reference_that_stays_has_nothing_beside_it():
    note = arguments_schema(asking_for(ref("Note"), **Note.model_json_schema()["$defs"]))
    assert note["properties"]["value"]["properties"]["parent"] == note["$defs"]["Note"]["properties"]["parent"]
    assert note["$defs"]["Note"]["properties"]["parent"] == ref("Note")


@pytest.mark.parametrize(
    "parameters",
    [
        {"properties": {"value": {"$ref": "#/definitions/N"}}, "definitions": {"N": {"type": "integer"}}},
        {"properties": {"n": {"type": "integer"}, "value": {"$ref": "#/properties/n"}}, "required": ["value"]},
        asking_for({"allOf": [ref("N")], "description": "A number."}, N={"type": "integer"}),
        asking_for(ref("a~1b%20c"), **{"a/b c": {"type": "integer"}}),
        asking_for(ref("N/anyOf/1"), N={"anyOf": [{"type": "null"}, {"type": "integer"}]}),
    ],
)
def test_other_generators_ways_to_refer_are_followed(parameters):
    assert arguments_schema(parameters)["properties"]["value"]["type"] == "integer"


@pytest.mark.parametrize(
    "parameters",
    [
        asking_for(ref("Missing")),
        asking_for({"$ref": "other.json#/$defs/N"}, N={"type": "integer"}),
        asking_for(ref("A"), A=ref("B"), B=ref("A")),
        asking_for(True),
        asking_for({"items": True}),
        asking_for({"items": [{"type": "string"}, ref("N")]}, N={"type": "string"}),
        {"required": ["value"]},
    ],
)
def test_an_odd_schema_still_takes_a_value(parameters):
    assert validator(parameters).is_valid({"value": ["a", "b"]})


def test_what_only_looks_like_a_reference_stays_as_it_is():
    value = {"properties": {"$ref": {"type": "string"}, "definitions": {"type": "string"}}, "default": ref("N")}
    assert arguments_schema(asking_for(value, N={"type": "integer"}))["properties"]["value"] == value


def test_definitions_that_double_at_every_level_stay_small():
    chain = {f"D{n}": {"properties": {"a": ref(f"D{n + 1}"), "b": ref(f"D{n + 1}")}} for n in range(2000)}
    parameters = asking_for(ref("D0"), **chain)
    assert len(json.dumps(arguments_schema(parameters))) < 2 * len(json.dumps(parameters))


def test_a_tool_without_arguments_needs_no_decision():
    assert arguments_schema({"type": "object", "properties": {}}) is None
