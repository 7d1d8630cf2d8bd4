"""Finding a word, a phrase or a number in a result, as a person who reads the result would."""

import re
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token

from .numbers import SPACES, readings
from .strings import fold

# Scripts that put no spaces between words have no edges to look for.
LETTER = r"[a-zß-ɏͰ-ԯ]"
IN_A_WORD = rf"(?:\d|{LETTER})"
MINUS = "\N{MINUS SIGN}"

TYPOGRAPHY = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201a\u2032\u02bc\u00b4", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u00ab\u00bb", '"')
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-")
    | dict.fromkeys("\u00ad\u200b\u2060\ufeff", "")  # none of these can be seen
    | {"\N{EM DASH}": " - "}
)
SPACED_THOUSANDS = re.compile(rf"(?<![\d.,])\d{{1,3}}(?:[{SPACES}]\d{{3}})+(?!\d)")
DIGITS = re.compile(r"\d+(?:[.,]\d+)*|(?<![\w.])\.\d+")
SIGN = re.compile(r"(?<![\w%)-])-([$€£¥]?)(?=\d)")
# '5th' and '5bn' are other numbers than 5, and so may be '5k' and '5m'.
UNIT = re.compile(r"(?<=\d)(?=[%°]|(?!(?:st|nd|rd|th|bn)\b)[a-z]{2,}\b)")
HYPHEN = re.compile(rf"(?<={LETTER})-(?=\w)|(?<=\w)-(?={LETTER})")

_markdown = MarkdownIt("js-default")


def as_read(result: str) -> str:
    """The form in which `is_in` searches a result."""
    return _plain("".join(_shown(_markdown.parse(result))))


def is_in(phrase: str, text: str) -> bool:
    """`text` comes from `as_read`. Marks in the phrase may be Markdown, or meant as they stand."""
    forms = {_plain(phrase), _plain("".join(_shown(_markdown.parseInline(phrase))))}
    return any(_whole(form).search(text) for form in forms if form)


def says(text: str, phrases: Sequence[str]) -> set[str]:
    """Those of the phrases that a text holds, whether it is read as Markdown or, like code, as it stands."""
    forms = (as_read(text), _plain(text)) if phrases else ()
    return {phrase for phrase in phrases if any(is_in(phrase, form) for form in forms)}


def _shown(tokens: Sequence[Token]) -> Iterator[str]:
    """Without Markdown's marks. A list's numbers count as marks, unless there is only one, as in '1984. That year'."""
    numbers = [token.info for token in tokens if token.type == "list_item_open" and token.info]
    yield "" if numbers[1:] else "".join(f"{number}. " for number in numbers)
    for token in tokens:
        yield "".join(_shown(token.children)) if token.children else token.content
        if token.block or token.type.endswith("break"):
            yield " ; " if token.type in ("td_close", "th_close", "list_item_close") else "\n"
    yield "".join(f" {token.attrs['href']}" for token in tokens if token.type == "link_open")


def _plain(text: str) -> str:
    """One spelling for all the ways to type the same thing."""
    text = SPACED_THOUSANDS.sub(lambda number: re.sub(r"\D", "", number[0]), text.translate(TYPOGRAPHY))
    text = DIGITS.sub(lambda digits: _number(digits[0]), fold(text))
    return HYPHEN.sub(" ", UNIT.sub(" ", SIGN.sub(rf"\1{MINUS}", text)))


def _number(digits: str) -> str:
    """Without separators of thousands, with a decimal point, and without zeros at the end of its fraction."""
    if digits.isdecimal():
        return digits
    if not (values := readings(digits)) and "," in digits:  # a list without spaces
        return ", ".join(map(_number, digits.split(",")))
    if len(values) != 1:  # a date, a version, or the likes of '1.500', which is 1500 in some languages
        return digits
    whole, _, fraction = f"{values[0]:f}".partition(".")
    return f"{whole}.{fraction.rstrip('0')}".rstrip(".")


def _whole(phrase: str) -> re.Pattern[str]:
    """It is not found as a part of a longer word, number, time or fraction."""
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
