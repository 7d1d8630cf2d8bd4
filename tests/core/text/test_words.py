import pytest

from autoagents_studio.core.text.matching import find_phrases
from autoagents_studio.core.text.words import count_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("# A title\n\n- one\n- two\n\n---", 4),
        ("|a|b|\n|-|-|\n|1,500|it's|", 4),
        ("日本語 ok", 4),
        ("", 0),
        ("one—two—three", 3),
        ("one--two", 2),
        ("a well-known café-théâtre", 3),
        ("See https://a.org/b?c=d at 12:30.", 4),
        ("ภาษาไทยง่ายมาก" * 200, 800),
        ("😀 हिन्दी भाषा", 2),
    ],
    ids=lambda value: str(value)[:20],
)
def test_words_are_counted_as_a_reader_would(text, words):
    assert count_words(text) == words


@pytest.mark.parametrize(
    ("phrase", "text", "is_found"),
    [
        ("3.10", "Python 3.1", False),
        ("3.10", "Python 3.10.", True),
        ("2.5", "It costs 2.50.", True),
        ("$5.00", "It costs $5.", True),
        ("250", "Q1 250 units", True),
        ("250", "1 250 units", False),
        ("علم", "هو معلم", False),
        ("علم", "هذا علم كبير", True),
        ("कम", "कमरा बड़ा है", False),
        ("कम", "पानी कम है", True),
        ("ไทย", "😀 ภาษาไทยง่ายมาก", True),
        ("ตา", "ตารางเวลา", False),
        ("서울", "서울은 크다", True),
    ],
)
def test_a_phrase_is_found_only_as_whole_words_in_any_script(phrase, text, is_found):
    assert bool(find_phrases(text, [phrase])) == is_found
