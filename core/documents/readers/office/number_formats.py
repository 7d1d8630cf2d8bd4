"""A cell's value as its number format shows it, with its currency, unit, percent sign and rounding.

Three things differ from the screen, so that a figure cannot be misread: dates are written year first, thousands are
not separated, and a negative number always has a minus sign.
"""

import datetime
import operator
import re
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import NamedTuple

TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|General|[Ee][+-]0+|.', re.IGNORECASE | re.DOTALL)
CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?[\d.]+)\]")
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
FRACTION = re.compile(r"[#?0]/[#?\d]")
WORD = re.compile(r"[^\W\d]{2}")
DIGITS = ("0", "#", "?")
ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)
DAY_ZERO = datetime.datetime(1899, 12, 30)


class Pattern(NamedTuple):
    """One semicolon-separated section of a number format."""

    before: str
    digits: str
    """The format from its first digit placeholder to its last."""
    after: str
    scale: Decimal
    condition: re.Match[str] | None
    places: tuple[str, ...] = ()
    """The tokens of `digits` if zeros alternate with literal text, as in a part number. Otherwise empty."""


def format_cell(value: object, code: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return shown_number(value, code)
    if isinstance(value, datetime.datetime):
        return (value + datetime.timedelta(seconds=0.5)).isoformat(" ", "seconds").removesuffix(" 00:00:00")
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return _clock(f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}", seconds, code)
    if isinstance(value, datetime.time) and not value.microsecond:
        return _clock(f"{value:%H:%M}", value.second, code)
    if isinstance(value, str) and value and "@" in (section := _sections(code)[-1]):
        value = "".join(value if token == "@" else _literal(token) for token in section)
    return "" if value is None else str(value).strip()


def _clock(hours_and_minutes: str, seconds: int, code: str) -> str:
    tokens = set(TOKEN.findall(code.lower()))
    hides_seconds = "m" in tokens and "s" not in tokens
    return hours_and_minutes if hides_seconds and not seconds else f"{hours_and_minutes}:{seconds:02}"


def shown_number(number: float, code: str) -> str:
    exact = f"{number:.15g}" if isinstance(number, float) else str(number)
    if code == "General" or not Decimal(exact).is_finite():
        return exact
    if _is_date(code):
        return format_cell(DAY_ZERO + datetime.timedelta(days=number), code) if 0 < number < 2_900_000 else exact
    pattern = _pattern_for(_patterns(code), number)
    if not pattern.digits:
        # A format can hide a value, or put a word in its place. Accounts show a zero as a dash.
        word = pattern.before.strip()
        return word if WORD.search(word) else exact
    size = abs(Decimal(exact)) * pattern.scale
    figure = (
        _fill_placeholders(int(size), pattern.places)
        if pattern.places and size == int(size)
        else _format_digits(size, pattern.digits)
    )
    if number >= 0:
        return f"{pattern.before}{figure}{pattern.after}".strip()
    before, after = (re.sub(r"[-−()]", "", side) for side in (pattern.before, pattern.after))
    return "-" + f"{before}{figure}{after}".strip()


@lru_cache(maxsize=1_000)
def _is_date(code: str) -> bool:
    tokens = set(TOKEN.findall(code.lower()))
    return bool(tokens & {"y", "m", "d"}) and not tokens & {"h", *DIGITS}


@lru_cache(maxsize=1_000)
def _patterns(code: str) -> list[Pattern]:
    return [_pattern(tokens) for tokens in _sections(code)[:3]]


@lru_cache(maxsize=1_000)
def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _pattern(tokens: list[str]) -> Pattern:
    condition = next(filter(None, map(CONDITION.fullmatch, tokens)), None)
    places = [at for at, token in enumerate(tokens) if re.fullmatch(r"[0#?@]|general|e[+-]0+", token, re.IGNORECASE)]
    if FRACTION.search("".join(tokens)):
        return Pattern("", "General", "", Decimal(1), condition)
    if not places:
        return Pattern("".join(map(_literal, tokens)), "", "", Decimal(1), condition)
    first, end = places[0] - (tokens[places[0] - 1 : places[0]] == ["."]), places[-1] + 1
    # Each comma after the last digit divides by a thousand.
    commas = next((at for at, token in enumerate(tokens[end:]) if token != ","), len(tokens) - end)
    before, digits, after = (
        "".join(map(_literal, part)) for part in (tokens[:first], tokens[first:end], tokens[end + commas :])
    )
    # Without a unit such as "k" after it, a scaled number would be mistaken for the full value.
    divisor = 1_000**commas if re.search(r"[^\W\d]", after) else 1
    between = set(tokens[first:end]) - {"0"}
    is_code = between and all(len(token) > 1 and token[0] in '"\\' for token in between)
    scale = Decimal(100 ** tokens.count("%")) / divisor
    return Pattern(before, digits, after, scale, condition, tuple(tokens[first:end]) if is_code else ())


def _literal(token: str) -> str:
    if token.startswith("["):
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    if len(token) == 2 and token[0] in "\\_*":
        return token[1] if token[0] == "\\" else ""
    return token.strip('"')


def _pattern_for(patterns: list[Pattern], number: float) -> Pattern:
    if not any(pattern.condition for pattern in patterns):
        wanted = 1 if number < 0 else 2 if number == 0 else 0
        own = patterns[wanted] if wanted < len(patterns) else patterns[0]
        return own if own.digits.strip("?@") or (not patterns[0].digits and WORD.search(own.before)) else patterns[0]
    for pattern in patterns:
        if not (test := pattern.condition) or COMPARISONS.get(test[1], operator.ne)(number, float(test[2])):
            return pattern
    return patterns[-1]


def _format_digits(size: Decimal, digits: str) -> str:
    if plain := re.fullmatch(r"([0#?, ]*)(?:\.([0#?]*))?", digits):
        decimals = plain[2] or ""
        whole, _, fraction = f"{size.quantize(Decimal(1).scaleb(-len(decimals)), context=ROUNDING):f}".partition(".")
        fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
        return whole.zfill(plain[1].count("0")) + (fraction and f".{fraction}")
    if re.fullmatch(r"[0#][-0#() ]+", digits) and size == int(size):
        return _fill_placeholders(int(size), digits)
    return f"{float(size):.15g}"


def _fill_placeholders(number: int, places: Sequence[str]) -> str:
    """Fills the placeholders with the number's digits from the right, as for a telephone or part number."""
    rest, written = list(str(number)), ""
    for place in reversed(places):
        written = (_literal(place) if place not in DIGITS else rest.pop() if rest else place.strip("#")) + written
    return "".join(rest) + written
