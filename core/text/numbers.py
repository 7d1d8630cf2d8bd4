"""Parses numbers in any common convention: `1,234.5`, `1.234,5`, `1 234` or `5k`."""

import re
from decimal import Decimal

SCALES = {"k": 3, "thousand": 3, "m": 6, "mn": 6, "mio": 6, "million": 6, "b": 9, "bn": 9, "billion": 9, "trillion": 12}
SCALE = r" ?(?:thousand|[mb]illion|trillion|mn|mio|bn)\b|[kmb]\b"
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
    return int(suffix[1:]) if suffix.startswith("e") else SCALES.get(suffix, 0)
