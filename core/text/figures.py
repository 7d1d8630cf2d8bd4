"""Finds the figures in a text and checks them against sources, whatever their formatting."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain, islice, pairwise, product

from .matching import LETTER
from .numbers import SCALE, SCALE_WORD, SPACES, power_of, readings
from .relevance import terms

DIGITS = rf"\d{{1,3}}(?:[{SPACES}]\d{{3}})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*"
CURRENCY_CODE = "USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK"
PERCENT = r" ?(?:[%％]|per ?cent\b|pro[zc]ent\b|pct\b)"
FIGURE = re.compile(
    rf"(?<![\d_])(?<!{LETTER})(?<!\d[.,])(?<!\s\.)(?P<currency>[$€£¥₹] ?|{CURRENCY_CODE})?"
    rf"(?P<digits>{DIGITS})(?P<scale>{SCALE})?(?P<percent>{PERCENT})?",
    re.I,
)
SOURCE_NUMBER = re.compile(rf"({DIGITS}|(?<![\w.])\.\d+)({SCALE}|e[-+]\d\d\b)?({PERCENT})?", re.I)
PAGE_NUMBER = re.compile(r"\b(?:pp?\.|pages?|slides?) ?\d+", re.I)
# A heading such as "£k", "USD thousands" or "Share (%)" gives its unit to the numbers under it.
STATED_SCALE = re.compile(rf"(?<![\d\w])(?<!\d )({SCALE_WORD})|[$€£¥₹]([kmb]|bn)\b|(?<![\d,])['’]000\b", re.I)
STATED_PERCENT = re.compile(rf"(?<![\d ])(?:{PERCENT})|(?<!\d) (?:{PERCENT})|^(?:{PERCENT})", re.I)
TABLE_ROW = re.compile(r"^ *\|(.*)\| *$")
NEXT_WORD = re.compile(r" ([^\W\d_]{4,})")
# Code, addresses, citations and the numbers of lists and headings state no figure.
SKIPPED_SPAN = re.compile(
    r"^[ \t]*(`{3,}|~{3,}).*?(?:^[ \t]*\1|\Z)|`[^`\n]+`|https?://\S+|\]\([^)\s]*\)"
    r"|[\[【][^\[\]【】\n]*\.[a-z]{2,5}\b[^\[\]【】\n]*[\]】]"
    r"|^[ \t>#*]*\d+(?:\.\d+)*[.)] |^#+ \d+(?:\.\d+)+ ",
    re.M | re.S,
)
REST_OF_WORD = re.compile(r"(?:[-–/:.]?[a-z\d]+%?)*(?: ?[€£¥₹](?! ?\d))?", re.I)
MAX_FOR_A_COUNT = 10
"""Bare integers up to this are ignored: they mostly count the text's own points, as in '3 options'."""
MAX_DIGITS = 30
NEIGHBOURS = 10
"""A source that also has half of so many figures on either side would vouch for anything there."""
MAX_LINES_COMPARED = 500
YEARS = range(1900, 2100)

Range = tuple[Decimal, Decimal]


def numbers_in(texts: Iterable[str]) -> set[str]:
    """The texts' numbers as written, with any scale: a compact, storable source for `unsupported_figures`."""
    return {digits + scale for text in texts for digits, scale, _ in set(SOURCE_NUMBER.findall(text))}


def numbers_of(text: str) -> set[Decimal]:
    """Every value that a number in the text may stand for."""
    return {value for digits, scale, _ in SOURCE_NUMBER.findall(text) for value in _source_values(digits, scale)}


def unsupported_figures(text: str, sources: Iterable[str], computed: Iterable[str] = ()) -> list[str]:
    """The distinct figures in `text`, as written, that no source holds as that kind of figure, even rounded.

    `computed`: numbers from `numbers_in`, whose kind and context are no longer known, so that any figure may be one.
    """
    prose = SKIPPED_SPAN.sub(_money_in, text)
    scales, may_be_share = _stated_scales(prose), bool(STATED_PERCENT.search(prose))
    unmatched = {found[0]: found for found in FIGURE.finditer(prose) if _is_claim(found)}
    for source in chain([_Source("; ".join(computed), has_kinds=False)], map(_Source, sources)):
        if not unmatched:
            break
        unmatched = {figure: one for figure, one in unmatched.items() if not source.holds(one, scales, may_be_share)}
    return list(unmatched)


class _Source:
    def __init__(self, text: str, has_kinds: bool = True) -> None:
        self._text, self._has_kinds = text, has_kinds
        plain, shares = set[Decimal](), set[Decimal]()
        scales = _stated_scales(text) if has_kinds else set()
        for digits, scale, percent in set(SOURCE_NUMBER.findall(PAGE_NUMBER.sub(" ", text))):
            values = _source_values(digits, scale)
            (shares if percent else plain).update(values)
            plain.update(value.scaleb(power) for value in values for power in scales if not (scale or percent))
        is_any_a_share = not has_kinds or bool(STATED_PERCENT.search(text))
        shares |= {value for value in plain if is_any_a_share or value != int(value)}
        shares |= {value * 100 for value in plain if value != int(value) or not has_kinds}
        self._plain, self._shares = sorted(plain), sorted(shares)

    def holds(self, figure: re.Match[str], scales: Collection[int], may_be_share: bool) -> bool:
        """`scales` and `may_be_share`: what a heading in the figure's own text says of bare numbers."""
        is_bare = not (figure["percent"] or figure["scale"])
        kinds = [self._shares] if figure["percent"] else [self._plain, *[self._shares] * (is_bare and may_be_share)]
        for values, (low, high) in product(kinds, _ranges(figure, scales if is_bare else ())):
            if _in_range(values, (low, high)):
                steps = (step * (high - low) for step in range(-NEIGHBOURS, NEIGHBOURS + 1) if step)
                is_crowded = sum(_in_range(values, (low + step, high + step)) for step in steps) >= NEIGHBOURS
                is_year = figure["digits"].isdigit() and int(figure["digits"]) in YEARS
                if not (is_crowded and self._has_kinds) or is_year or self._has_in_context(figure, (low, high)):
                    return True
        return False

    def _has_in_context(self, figure: re.Match[str], span: Range) -> bool:
        """Whether a line of the source has the figure beside a word that stands beside it in the text."""
        wanted = {term for term in terms(_line_at(figure.string, figure.start())) if not term.isdigit()}
        lines = (line for line in self._text.splitlines() if any(term in line.casefold() for term in wanted))
        shifts = (0, 2) if figure["percent"] else (0,)
        values = (value for line in islice(lines, MAX_LINES_COMPARED) for value in numbers_of(line))
        return any(span[0] <= value.scaleb(shift) <= span[1] for value in values for shift in shifts)


def misnamed_figures(text: str, sources: Sequence[str]) -> dict[str, str]:
    """Finds the likes of "9,000 trips", where a table counts trips, and the sources have 9,000 only for something else.

    Maps each to the source's line that has the figure.
    """
    lines = [line for source in sources if "|" in source for line in _lines_in_context(source)]
    measures = {measure for _, _, measure_names in lines for measure in measure_names}
    found = {}
    for figure in FIGURE.finditer(SKIPPED_SPAN.sub(" ", text)) if measures else ():
        word = NEXT_WORD.match(figure.string, figure.end())
        if not (word and _is_claim(figure) and terms(word[1]) & measures) or figure["currency"] or figure["percent"]:
            continue
        values = set(readings(figure["digits"]))
        everywhere = (line for source in sources for line in _lines_in_context(source))
        places = [
            (line, context)
            for line, context, _ in everywhere
            if figure["digits"][0] in line and values & numbers_of(line)
        ]
        if places and not any(terms(word[1]) & terms(context) for _, context in places):
            found[figure[0] + word[0]] = places[0][0].strip("-* ")
    return found


def _lines_in_context(source: str) -> Iterator[tuple[str, str, set[str]]]:
    """Each line, with its title, heading and table header, and the first words of the headers above its numbers."""
    lines = source.splitlines()
    title, heading, header = "".join(line for line in lines[:1] if not TABLE_ROW.match(line)), "", list[str]()
    for line in lines:
        heading = line if line.startswith("#") else heading
        cells = row[1].split("|") if (row := TABLE_ROW.match(line)) else []
        header = header or cells if cells else []
        counted = (
            name.split() for name, cell in zip(header, cells, strict=False) if re.fullmatch(DIGITS, cell.strip())
        )
        yield (
            line,
            " ".join([title, heading, *header, line]),
            {term for name in counted for term in terms("".join(name[:1]))},
        )


def _line_at(text: str, position: int) -> str:
    return text[text.rfind("\n", 0, position) + 1 :].partition("\n")[0]


def _stated_scales(text: str) -> set[int]:
    return {power_of(word or sign) or 3 for word, sign in set(STATED_SCALE.findall(text))}


def split_at(text: str, figures: Collection[str]) -> list[str]:
    """Split `text` so that the odd-indexed pieces are the `figures`, as `unsupported_figures` returns them."""
    cuts = [at for found in (FIGURE.finditer(text) if figures else ()) if found[0] in figures for at in found.span()]
    return [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]


def remove_figures(text: str, figures: Collection[str]) -> str:
    return ";".join(split_at(text, figures)[::2])


def mark_figures(text: str, figures: Collection[str], label: str) -> str:
    """Insert `label` into Markdown after each word that contains one of the `figures`."""
    claims = SKIPPED_SPAN.sub(lambda found: "\0" * len(found[0]), text)
    found = (one for one in FIGURE.finditer(claims) if one[0] in figures)
    ends = sorted({rest.end() for one in found if (rest := REST_OF_WORD.match(text, one.end()))})
    return label.join(text[start:end] for start, end in pairwise([0, *ends, len(text)]))


def _money_in(skipped: re.Match[str]) -> str:
    """Keep only the amounts of money in a skipped span, as they count anywhere. `$1` in code is not one."""
    amounts = (found[0] for found in FIGURE.finditer(skipped[0]) if found["currency"] and found["digits"][2:])
    return f" {'; '.join(amounts)} "


def _is_claim(found: re.Match[str]) -> bool:
    digits, has_unit = found["digits"], found["currency"] or found["scale"] or found["percent"]
    return len(digits) <= MAX_DIGITS and bool(has_unit or not digits.isdigit() or int(digits) > MAX_FOR_A_COUNT)


def _ranges(found: re.Match[str], scales: Collection[int]) -> Iterator[Range]:
    """The ranges of values that round to this figure. After a sign such as ≈, its final zeros are rounded too."""
    is_rough = found.string[max(0, found.start() - 2) : found.start()].strip().endswith(("~", "≈"))
    for value in readings(found["digits"]) or _parts(found["digits"])[:1]:
        half = Decimal(5).scaleb(int((value.normalize() if is_rough else value).as_tuple().exponent) - 1)
        for shift in (power_of(found["scale"]), *scales):
            yield (value - half).scaleb(shift), (value + half).scaleb(shift)


def _source_values(digits: str, scale: str) -> list[Decimal]:
    """The values that a source's number may mean. Spaced digits may be several numbers, as in a printed table."""
    found = readings(digits)
    values = found + _parts(digits) if " " in digits or not found else found
    power = power_of(scale)
    return [*values, *(value.scaleb(power) for value in values if power)]


def _parts(digits: str) -> list[Decimal]:
    parts = re.split(r"[^\d.]", digits)
    return [value for part in parts for value in readings(part) or map(Decimal, filter(None, part.split(".")))]


def _in_range(values: list[Decimal], span: Range) -> bool:
    at = bisect_left(values, span[0])
    return at < len(values) and values[at] <= span[1]
