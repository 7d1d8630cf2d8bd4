"""IFEval's instructions (arXiv 2311.07911), judged strictly: on the reply as it is.

There is no scorer for the language of a reply, and the two on letter case do not test that it is English. Sentences are
ICU's, where the authors use NLTK's.
"""

import json
import re
from collections.abc import Callable
from typing import Any

from autoagents_studio.core.text.words import sentences

ANSWERS = ("My answer is yes.", "My answer is no.", "My answer is maybe.")


def _relates(number: int, relation: str, limit: int) -> bool:
    return number < limit if relation == "less than" else number >= limit


def _parts(text: str, divider: str) -> list[str]:
    """What stands between dividers. An empty part may only come first or last."""
    parts = [part.strip() for part in text.split(divider)]
    return [part for part in parts if part] if all(parts[1:-1]) else []


def _is_json(text: str) -> bool:
    try:
        json.loads(re.sub(r"^```(json)?|```$", "", text, flags=re.I))
    except ValueError:
        return False
    return True


def _has_two_responses(text: str) -> bool:
    return len(parts := _parts(text, "******")) == len(set(parts)) == 2


def _opens_paragraph(text: str, num_paragraphs: int, nth_paragraph: int, first_word: str) -> bool:
    paragraphs = [part for part in text.split("\n\n") if part.strip()]
    if len(paragraphs) != num_paragraphs:
        return False
    word = paragraphs[nth_paragraph - 1].split()[0].lstrip("'\"")
    return re.split(r"[.,?!'\"]", word)[0].lower() == first_word.lower()


def _highlights(text: str) -> int:
    marked = re.findall(r"\*([^\n*]*)\*", text) + re.findall(r"\*\*([^\n*]*)\*\*", text)
    return sum(bool(part.strip()) for part in marked)


SCORERS: dict[str, Callable[..., object]] = {
    "capital_word_frequency": lambda text, capital_relation, capital_frequency: _relates(
        sum(map(str.isupper, re.findall(r"[\w-]+", text))), capital_relation, capital_frequency
    ),
    "english_capital": str.isupper,
    "english_lowercase": str.islower,
    "repeat_prompt": lambda text, prompt_to_repeat: text.lower().startswith(prompt_to_repeat.strip().lower()),
    "two_responses": _has_two_responses,
    "number_placeholders": lambda text, num_placeholders: len(re.findall(r"\[.*?\]", text)) >= num_placeholders,
    "postscript": lambda text, postscript_marker: postscript_marker.lower() in text.lower().replace(". ", "."),
    "constrained_response": lambda text: any(answer in text for answer in ANSWERS),
    "json_format": _is_json,
    "multiple_sections": lambda text, section_spliter, num_sections: (
        len(re.findall(rf"{re.escape(section_spliter)}\s?\d+", text)) >= num_sections
    ),
    "number_bullet_lists": lambda text, num_bullets: len(re.findall(r"^\s*(\*[^*]|-)", text, re.M)) == num_bullets,
    "number_highlighted_sections": lambda text, num_highlights: _highlights(text) >= num_highlights,
    "title": lambda text: any(title.strip("<> ") for title in re.findall(r"<<[^\n]+>>", text)),
    "existence": lambda text, keywords: all(word.lower() in text.lower() for word in keywords),
    "forbidden_words": lambda text, forbidden_words: (
        not any(re.search(rf"\b{re.escape(word)}\b", text, re.I) for word in forbidden_words)
    ),
    "frequency": lambda text, keyword, relation, frequency: _relates(
        text.lower().count(keyword.lower()), relation, frequency
    ),
    "letter_frequency": lambda text, letter, let_relation, let_frequency: _relates(
        text.lower().count(letter.lower()), let_relation, let_frequency
    ),
    "nth_paragraph_first_word": _opens_paragraph,
    "number_paragraphs": lambda text, num_paragraphs: len(_parts(text, "***")) == num_paragraphs,
    "number_sentences": lambda text, relation, num_sentences: _relates(
        sum(bool(one.strip()) for one in sentences(text)), relation, num_sentences
    ),
    "number_words": lambda text, relation, num_words: _relates(len(re.findall(r"\w+", text)), relation, num_words),
    "no_comma": lambda text: "," not in text,
    "end_checker": lambda text, end_phrase: text.strip('"').lower().endswith(end_phrase.strip().lower()),
    "quotation": lambda text: len(text) > 1 and text[0] == text[-1] == '"',
}


def kinds(row: dict[str, Any]) -> list[str]:
    return [name.partition(":")[2] for name in row["instruction_id_list"]]


def follows_all(row: dict[str, Any], reply: str) -> bool:
    text = reply.strip()
    return bool(text) and all(
        SCORERS[kind](text, **arguments) for kind, arguments in zip(kinds(row), row["kwargs"], strict=True)
    )
