import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autoagents_studio.core.documents.readers import overleaf
from autoagents_studio.core.tools.attachment_search import passages
from support.documents import SAVED, pdf


def test_passages_come_best_first_with_their_page_or_section(folder):
    folder.attach("report.pdf", pdf("The year was calm.", "The team grew.", "The bridges were repaired for 4 million."))
    folder.attach("notes.md", "Budget\n======\nPaint the bridge.\n```\n# no heading\n```\n## Staff\nTwo left.")
    outcome = folder.call("search_attachments", query="repairing bridge")
    assert outcome.sources == ("[report.pdf, p. 3]", "[notes.md, Budget]")
    assert outcome.text.startswith("[report.pdf, p. 3]\nThe bridges were repaired for 4 million.")


@pytest.mark.parametrize(
    "query", ["cafe", "CAFÉ", '"café', "NOT café AND", "body:x café*", "NEAR(x café)", "预算", "'; -- café\0", "x,café"]
)
def test_a_query_is_only_words(folder, query):
    folder.attach("a.txt", "Le café ferme. 今年的预算很高")
    assert folder.call("search_attachments", query=query).sources == ("[a.txt, line 1]",)


@pytest.mark.parametrize("title", ["", "Stock list;;\n\n", "Stock, by item\n"])
def test_rows_come_with_their_column_names(folder, title):
    folder.attach("stock.csv", title + "item;count;shelf\n" + "bolt;1;A\n" * 500 + "zebra;7;B\n")
    text = folder.call("search_attachments", query="zebra").text
    assert text.splitlines()[1] == "item;count;shelf"
    assert text.endswith("zebra;7;B")


def test_a_row_overleaf_comes_with_its_column_names(folder):
    folder.attach("parts.pdf", (SAVED / "layouts" / "overleaf-a.pdf").read_bytes())
    found = folder.call("search_attachments", query="Gudgeon").text
    assert found.splitlines()[:3] == ["[parts.pdf, p. 2]", overleaf.ASSUMED, "| Part | Shelved | Reserved | Damaged |"]


def test_arabic_is_found_without_its_vowel_marks_and_hamza(folder):
    folder.attach("rules.md", (SAVED / "layouts" / "search-a.md").read_bytes())
    for query, beside in json.loads((SAVED / "layouts" / "search-a.json").read_bytes()).values():
        assert beside in folder.call("search_attachments", query=query).text


@pytest.mark.parametrize(
    ("written", "query", "is_found"),
    [
        ("Ἀθῆναι", "αθηναι", True),
        ("שָׁלוֹם", "שלום", True),
        ("ещё", "еще", True),
        ("Łódź", "lodz", True),
        ("Việt", "viet", True),
        ("كتاب", "كِتَاب", True),
        ("काम", "कम", False),
    ],
)
def test_only_optional_marks_are_ignored(folder, written, query, is_found):
    folder.attach("a.txt", f"one {written} two")
    assert bool(folder.call("search_attachments", query=query).sources) == is_found


def test_a_step_finds_only_its_own_attachments(folder):
    assert "no attachments" in folder.call("search_attachments", query="salary").text
    folder.attach("open.txt", "menu")
    folder.attach("closed.txt", "salary")
    assert folder.call("search_attachments", query="salary").sources
    folder.attachments.pop()
    assert folder.call("search_attachments", query="salary").sources == ()


@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(st.lists(st.sampled_from(["word ", "\n", "# Title\n", "x" * 900, "many words " * 70]), max_size=12))
def test_passages_are_short_and_lose_nothing(pieces):
    text = "".join(pieces)
    bodies = [body for _, body in passages("a.md", text)]
    assert "".join("".join(bodies).split()) == "".join(text.split())
    assert all(len(body) <= 1000 for body in bodies)


def test_a_word_is_found_despite_a_note_mark_or_a_hyphen_at_the_end_of_its_line(folder):
    folder.attach("a.txt", "The ponds¹ await refur-\nbishment.")
    for query in ("ponds", "refurbishment"):
        assert "await" in folder.call("search_attachments", query=query).text
