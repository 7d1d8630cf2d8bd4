"""Picks the sentences of a text that bear on a query, by the rare words that they share with it."""

import re
from collections import Counter
from functools import lru_cache
from math import log

from .quotes import Span
from .strings import fold
from .words import IDEOGRAPHS, sentences

K1, B = 1.2, 0.75
STEM_LETTERS = 5
MAX_SENTENCE_CHARACTERS = 600
TERM = re.compile(rf"[{IDEOGRAPHS}]|\d+|[^\W\d_{IDEOGRAPHS}]{{4,}}")
WRAPPED_LINE = re.compile(r"(?<=[^\n|])\n(?=[^\W\d])")
"""A line break within a sentence, as a PDF has them. Lists and tables keep theirs."""


def closest_sentences(query: str, text: str, most: int) -> list[Span]:
    """Up to `most` sentences, in the text's order."""
    return sorted(span for span, score in _ranking(query, text)[:most] if score)


def ranked_sentences(query: str, text: str) -> list[Span]:
    """Every sentence, the closest first."""
    return [span for span, _ in _ranking(query, text)]


def _ranking(query: str, text: str) -> list[tuple[Span, float]]:
    """The sentences by falling BM25 score, with each term counted once."""
    spans, stems, frequency = _index(text)
    wanted, usual = terms(query), max(1, frequency.total() / max(1, len(spans)))
    scores = {
        span: sum(log((len(spans) + 1) / frequency[term]) for term in own & wanted)
        / (1 + K1 * (1 - B + B * len(own) / usual))
        for span, own in zip(spans, stems, strict=True)
    }
    return sorted(scores.items(), key=lambda one: -one[1])


def sentence_spans(text: str) -> list[Span]:
    """Where each sentence lies. One that is very long counts as several."""
    spans, start = list[Span](), 0
    for sentence in sentences(WRAPPED_LINE.sub(" ", text)):
        end = start + len(sentence)
        spans += [(at, min(at + MAX_SENTENCE_CHARACTERS, end)) for at in range(start, end, MAX_SENTENCE_CHARACTERS)]
        start = end
    return spans


@lru_cache(maxsize=8)
def _index(text: str) -> tuple[list[Span], list[set[str]], Counter[str]]:
    spans = sentence_spans(text)
    stems = [terms(text[start:end]) for start, end in spans]
    return spans, stems, Counter(term for own in stems for term in own)


def terms(text: str) -> set[str]:
    """The text's numbers, and the openings of its longer words, which serve as stems in any language."""
    return {term[:STEM_LETTERS] for term in TERM.findall(fold(text))}
