"""Parses numbers in any common convention: `1,234.5`, `1.234,5`, `1 234` or `5k`."""

import re
from decimal import Decimal

_SCALE_WORDS = {
    3: "thousands? tsd tausend mille",
    5: "lakhs?",
    6: "millions? millionen millones milioni mn mio",
    7: "crores?",
    9: "billions? bn mrd milliarden? milliards?",
    12: "trillions? billionen",
}
_SCALE_SIGNS = {
    "k": 3,
    "m": 6,
    "b": 9,
    "千": 3,
    "万": 4,
    "萬": 4,
    "만": 4,
    "百万": 6,
    "千万": 7,
    "亿": 8,
    "億": 8,
    "억": 8,
}
SCALE_WORD = f"(?:{'|'.join(word for words in _SCALE_WORDS.values() for word in words.split())})\\b"
SCALE = rf" ?{SCALE_WORD}|[kmb]\b|[百千]万|[千万萬만亿億억]"
SPACES = " '’\\u00a0\\u2009\\u202f"
"""Thousands separators that are never a decimal mark, for use in a character class."""
NUMBER = rf"(?P<digits>[\d.,{SPACES}]*\d[.,]?)(?P<exponent>e[-+]?\d{{1,3}})?(?P<scale>{SCALE}| [kmb]\b)?"
"""One number that stands alone. `readings` says whether its digits are well formed."""

_SPACED = rf"(?:[{SPACES}]\d{{3}})+"
# Commas may also group in twos, as in India.
_WITH_POINT = re.compile(rf"(\d*|(?!0)\d{{1,3}}(?:(?:,\d{{2,3}})*,\d{{3}}|{_SPACED}))(?:\.(\d*))?")
_WITH_COMMA = re.compile(rf"(\d*|(?!0)\d{{1,3}}(?:(?:\.\d{{3}})+|{_SPACED}))(?:,(\d*))?")


def readings(digits: str) -> list[Decimal]:
    """The possible values of digits with separators: none, one, or two (`1.500` gives 1.5, then 1500).

    A comma before three digits is read as a thousands separator wherever possible.
    """
    found: list[Decimal] = []
    for convention in (_WITH_POINT, _WITH_COMMA):
        if (parts := convention.fullmatch(digits)) and any(parts.groups()) and not (found and parts[2] is not None):
            whole = "".join(filter(str.isdecimal, parts[1]))
            found.append(Decimal(f"{whole}.{parts[2] or ''}"))
    return list(dict.fromkeys(found))


def power_of(suffix: str | None) -> int:
    """The power of ten that a scale such as `bn`, or an exponent such as `e-3`, stands for."""
    suffix = (suffix or "").strip().lower()
    if suffix.startswith("e"):
        return int(suffix[1:])
    named = (power for power, words in _SCALE_WORDS.items() if re.fullmatch(words.replace(" ", "|"), suffix))
    return _SCALE_SIGNS.get(suffix) or next(named, 0)
