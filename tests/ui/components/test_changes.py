import html
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from autoagents_studio.ui.components.changes import MAX_WORDS, diff_html


def without(tag, markup):
    return html.unescape(re.sub(r"<[^>]+>", "", re.sub(rf"<{tag} .*?</{tag}>", "", markup, flags=re.S)))


@settings(derandomize=True, deadline=None, database=None)
@given(st.text("ab <>&\n"), st.text("ab <>&\n"))
def test_a_diff_holds_both_texts_exactly(before, after):
    assert (without("ins", diff_html(before, after)), without("del", diff_html(before, after))) == (before, after)


def test_a_diff_marks_words_and_in_long_texts_lines():
    assert re.findall(r">([^<]+)</", diff_html("a short note", "a long note")) == ["short ", "long "]
    same = "word\n" * (MAX_WORDS + 1)
    assert re.findall(r">([^<]+)</", diff_html(f"{same}a short note", f"{same}a long note")) == [
        "a short note",
        "a long note",
    ]


def test_a_reworded_phrase_is_shown_whole_and_apart_from_the_old_one():
    markup = diff_html("Now list the risks", "Now check the rules")
    assert re.findall(r">([^<]+)</", markup) == ["list the risks", "check the rules"]
    assert "margin" in markup.partition("<ins")[0]


def test_a_brief_diff_keeps_only_the_lines_beside_a_change():
    before = "\n\n".join(f"Line {number} stays." for number in range(20))
    markup = diff_html(before, before.replace("10 stays", "10 goes"), is_brief=True)
    assert re.sub("<.*?>", "", markup) == "…\nLine 9 stays.\n\nLine 10 staysgoes.\n…"
