"""Finds words, phrases and numbers in a result, ignoring Markdown, typography and number formats."""

import re
from collections.abc import Iterator, Sequence
from unicodedata import category

from markdown_it import MarkdownIt
from markdown_it.token import Token

from .numbers import SPACES, readings
from .strings import fold
from .words import IDEOGRAPHS, word_boundaries

# Latin, Greek and Cyrillic words are delimited by pattern, so that "Paris" is found in "Paris's".
LETTER = r"[a-zß-ɏͰ-ԯ]"
IN_A_WORD = rf"(?:\d|{LETTER})"
MINUS = "\N{MINUS SIGN}"

TYPOGRAPHY = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201a\u2032\u02bc\u00b4", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u00ab\u00bb", '"')
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-")
    | dict.fromkeys("\u00ad\u200b\u2060\ufeff", "")  # invisible characters
    | {"\N{EM DASH}": " - "}
)
SPACED_THOUSANDS = re.compile(rf"(?<![\d.,])(?<![A-Za-z])\d{{1,3}}(?:[{SPACES}]\d{{3}})+(?!\d)")
DIGITS = re.compile(r"\d+(?:[.,]\d+)*|(?<![\w.])\.\d+")
SIGN = re.compile(r"(?<![\w%)-])-([$€£¥]?)(?=\d)")
# '5th' and '5bn' are not the number 5, and '5k' and '5m' may not be, so those suffixes stay attached.
UNIT = re.compile(r"(?<=\d)(?=[%°]|(?!(?:st|nd|rd|th|bn)\b)[a-z]{2,}\b)")
ZERO_FRACTION = re.compile(r"(?<![\d.])(\d+)\.0{1,2}(?![\d]|\.\d)")
# Not before three digits: '1.500' is 1500 in some languages.
TRAILING_ZEROS = re.compile(r"(?<![\d.])(?![1-9]\d{0,2}\.\d{3}(?!\d))(\d+)(?:\.0+|(\.\d*[1-9])0+)(?!\d|\.\d)")
# Chinese and Japanese have no word boundaries that readers agree on, and Korean attaches its particles.
UNBOUNDED = re.compile(f"[{IDEOGRAPHS}\uac00-\ud7af]")
CONTEXT_CHARACTERS = 40
HYPHEN = re.compile(rf"(?<={LETTER})-(?=\w)|(?<=\w)-(?={LETTER})")

_markdown = MarkdownIt("js-default")


def normalise_result(result: str) -> str:
    """Normalise a result for `contains_phrase`."""
    return _normalise("".join(_visible_text(_markdown.parse(result))))


def contains_phrase(phrase: str, text: str) -> bool:
    """Whether `text`, from `normalise_result`, contains the phrase, read either as Markdown or literally."""
    forms = {_normalise(phrase), _normalise("".join(_visible_text(_markdown.parseInline(phrase))))}
    # "2.5" is found in "2.50", and "5.00" in "5". But the zero of "3.10" was typed on purpose.
    shortened = TRAILING_ZEROS.sub(r"\1\2", text)
    return any(_occurs(form, text) or _occurs(ZERO_FRACTION.sub(r"\1", form), shortened) for form in forms if form)


def find_phrases(text: str, phrases: Sequence[str]) -> set[str]:
    """The phrases that `text` contains, read either as Markdown or literally, like code."""
    forms = (normalise_result(text), _normalise(text)) if phrases else ()
    return {phrase for phrase in phrases if any(contains_phrase(phrase, form) for form in forms)}


def _visible_text(tokens: Sequence[Token]) -> Iterator[str]:
    """The visible text. List numbers are dropped unless there is only one, as in '1984. That year'."""
    numbers = [token.info for token in tokens if token.type == "list_item_open" and token.info]
    yield "" if numbers[1:] else "".join(f"{number}. " for number in numbers)
    for token in tokens:
        yield "".join(_visible_text(token.children)) if token.children else token.content
        if token.block or token.type.endswith("break"):
            yield " ; " if token.type in ("td_close", "th_close", "list_item_close") else "\n"
    yield "".join(f" {token.attrs['href']}" for token in tokens if token.type == "link_open")


def _normalise(text: str) -> str:
    """Normalise case, typography and number formats."""
    text = SPACED_THOUSANDS.sub(lambda number: re.sub(r"\D", "", number[0]), text.translate(TYPOGRAPHY))
    text = DIGITS.sub(lambda digits: _number(digits[0]), fold(text))
    return HYPHEN.sub(" ", UNIT.sub(" ", SIGN.sub(rf"\1{MINUS}", text)))


def _number(digits: str) -> str:
    """Normalise a number: no thousands separators, and a decimal point."""
    if digits.isdecimal():
        return digits
    if not (values := readings(digits)) and "," in digits:  # a list without spaces
        return ", ".join(map(_number, digits.split(",")))
    if len(values) != 1:  # a date, a version, or the likes of '1.500', which is 1500 in some languages
        return digits
    return f"{values[0]:f}"


def _occurs(phrase: str, text: str) -> bool:
    """Whether the phrase is there as whole words. In scripts such as Arabic, Hindi or Thai, ICU says where they end."""
    for found in _whole_word_pattern(phrase).finditer(text):
        start = max(0, found.start() - CONTEXT_CHARACTERS)
        boundaries = word_boundaries(text[start : found.end() + CONTEXT_CHARACTERS])
        edges = (phrase[0], found.start()), (phrase[-1], found.end())
        if all(at - start in boundaries for character, at in edges if _needs_segmenter(character)):
            return True
    return False


def _needs_segmenter(character: str) -> bool:
    return category(character)[0] in "LM" and not (re.match(LETTER, character) or UNBOUNDED.match(character))


def _whole_word_pattern(phrase: str) -> re.Pattern[str]:
    """A pattern that matches the phrase, but not inside a longer word, number, time or fraction."""
    before = after = ""
    if phrase[0].isdigit():
        before = rf"(?<!{IN_A_WORD})(?<!{MINUS})(?<!\d[.:/])"
    elif re.match(LETTER, phrase[0]):
        before = rf"(?<!{IN_A_WORD})"
    if phrase[-1].isdigit():
        after = rf"(?!{IN_A_WORD}|[.:/]\d)"
    elif re.match(LETTER, phrase[-1]):
        after = rf"(?!{IN_A_WORD}|'t\b|\+\+|#)"
    return re.compile(before + re.escape(phrase) + after)
