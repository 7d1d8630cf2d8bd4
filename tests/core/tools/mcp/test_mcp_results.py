"""What an agent gets of an MCP tool's result."""

import base64

import pytest
from mcp.types import CallToolResult

from autoagents_studio.core.tools.file_tools import MAX_FILES
from autoagents_studio.core.tools.mcp.mcp_results import outcome_of

DATA = base64.b64encode(b"\x89PNG").decode()
PICTURE = {"type": "image", "data": DATA, "mimeType": "image/png"}


@pytest.fixture
def outcome(folder):
    def of(*blocks, data=None):
        content = [{"type": "text", "text": block} if isinstance(block, str) else block for block in blocks]
        result = CallToolResult.model_validate({"content": content, "structuredContent": data})
        return outcome_of(result, "notes__find", folder.workspace, lambda text: text.replace("s3cret", "<secret>"))

    return of


@pytest.mark.parametrize(
    ("texts", "data", "told"),
    [
        (["Found 2."], {"towns": ["Köln", "s3cret"]}, 'Found 2.\n{"towns": ["Köln", "<secret>"]}'),
        (["5"], {"result": 5, "unit": "kg"}, '5\n{"result": 5, "unit": "kg"}'),
        (["a"], {"result": ["a", "b"]}, 'a\n{"result": ["a", "b"]}'),
        ([], {"result": []}, '{"result": []}'),
        ([""], 0, "0"),
        ([], None, "(The tool gave no text.)"),
    ],
)
def test_structured_content_is_passed_on(outcome, texts, data, told):
    assert outcome(*texts, data=data).text == told


@pytest.mark.parametrize(
    ("texts", "data"),
    [
        (['{\n  "b": 2,\n  "a": 1\n}'], {"a": 1, "b": 2}),
        (["Here:", '{"a": 1}'], {"a": 1}),
        (["5"], {"result": "5"}),
        (["a", '{"b": 2}'], {"result": ["a", {"b": 2}]}),
    ],
)
def test_structured_content_that_the_text_repeats_is_told_once(outcome, texts, data):
    assert outcome(*texts, data=data).text == "\n".join(texts)


@pytest.mark.parametrize(
    ("block", "named", "suffix"),
    [
        (PICTURE, "A picture (image/png, 4 bytes)", ".png"),
        ({"type": "audio", "data": DATA, "mimeType": "../odd"}, "A sound", ".bin"),
        (
            {"type": "resource", "resource": {"uri": "notes://../a", "blob": DATA, "mimeType": "application/pdf"}},
            "The resource notes://../a",
            ".pdf",
        ),
    ],
)
def test_what_is_not_text_is_named_and_saved_as_a_file(outcome, folder, block, named, suffix):
    got = outcome("Look:", block)
    ((path, blob),) = got.changes.items()
    assert (path, folder.blobs.get(blob)) == (f"notes__find/{blob[:12]}{suffix}", b"\x89PNG")
    assert got.text.startswith(f"Look:\n({named}")
    assert f"not shown here. It is saved as {path}" in got.text


@pytest.mark.parametrize(
    ("files", "picture", "cause"),
    [
        ([], PICTURE | {"data": "A"}, "its data is broken"),
        (["notes__find"], PICTURE, "folder cannot take it"),
        ([f"{number}.txt" for number in range(MAX_FILES)], PICTURE, "folder cannot take it"),
    ],
)
def test_what_cannot_be_saved_is_said_to_be_left_out(outcome, folder, files, picture, cause):
    folder.files = dict.fromkeys(files, "blob")
    got = outcome(picture)
    assert (got.changes, "left out" in got.text, cause in got.text) == ({}, True, True)


def test_resources_and_links_come_with_their_addresses_which_may_be_cited(outcome):
    link = {"type": "resource_link", "uri": "https://wiki.test/a", "name": "Plan", "description": "For May."}
    got = outcome(link, {"type": "resource", "resource": {"uri": "notes://b", "text": "Buy tea."}})
    assert got.text.splitlines() == [
        "(A link, whose content was not fetched: https://wiki.test/a Plan: For May.)",
        "(The resource notes://b follows.)",
        "Buy tea.",
    ]
    assert got.sources == ("https://wiki.test/a",)
