"""Words and sentences in any script, by ICU's segmenters."""

import re
import unicodedata
from collections import Counter
from itertools import accumulate

from icu4py.breakers import SentenceBreaker, WordBreaker

ROOT_LOCALE = "und"
# A limit in Chinese or Japanese is one of characters, so each counts as a word, as it does in Word.
IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
IDEOGRAPH = re.compile(f"([{IDEOGRAPHS}])")
JOINER = re.compile(r"[-\u2010\u2011]|[/:.@?=&#%+~]+")
"""Between two segments, these make one word of them, such as "well-known", "12:30" or a web address."""
MAX_GAP = 8


def count_words(text: str) -> int:
    """Counts as a reader would. Bullets, rules and heading marks are no words."""
    words, gap = 0, ""
    for segment in WordBreaker(IDEOGRAPH.sub(r" \1 ", text), ROOT_LOCALE):
        if any(map(str.isalnum, segment)):
            words += not (words and JOINER.fullmatch(gap))
            gap = ""
        else:
            gap += segment[: max(0, MAX_GAP - len(gap))]
    return words


def word_boundaries(text: str) -> set[int]:
    return {0, *accumulate(map(len, WordBreaker(text, ROOT_LOCALE)))}


def sentences(text: str) -> list[str]:
    """Each keeps the space that follows it, so that they join to the text again."""
    return list(SentenceBreaker(text, ROOT_LOCALE))


def is_right_to_left(text: str) -> bool:
    """Whether most of its letters are of a script that runs from the right."""
    if text.isascii():
        return False
    directions = Counter(map(unicodedata.bidirectional, filter(str.isalpha, text)))
    return directions["R"] + directions["AL"] > directions["L"]
