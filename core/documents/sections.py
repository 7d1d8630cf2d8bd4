"""Splits text into citable sections (pages, slides, sheets, headings), and into numbered parts for paging."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..errors import BadInput
from ..text.strings import count, one_line
from .file_types import HEADED, MARKED_FORMATS, TABLES, suffix

HEADING = re.compile(r" {0,3}#{1,6}[ \t]+(\S.*)")
UNDERLINE = re.compile(r" {0,3}(={3,}|-{3,})\s*")
FENCE = re.compile(r"\s*(`{3,}|~{3,})")
PAGE = re.compile(r"(?:p\.|slide) (\d+)")
PART_CHARACTERS = 6_000


@dataclass(frozen=True)
class Section:
    place: str
    """The name in citations, such as "p. 3" or a heading. Empty for text under no heading."""
    start: int
    """The number of its first line."""
    lines: list[str]


def cite(name: str, place: str = "") -> str:
    return f"[{name}, {place}]" if place else f"[{name}]"


def line_range(first: int, last: int) -> str:
    return f"lines {first}-{last}" if last > first else f"line {first}"


def place_name(title: str) -> str:
    """A title without its markup, and without the brackets that would end a citation."""
    unlinked = re.sub(r"\]\([^)]*\)", "", title[:400])
    return one_line(re.sub(r"[\[\]*`\\¶]", "", unlinked).strip(" #\t"))


def sections(name: str, text: str) -> list[Section]:
    lines = text.removesuffix("\n").split("\n")
    kind = suffix(name)
    starts = dict(
        _citation_lines(name, lines) if kind in MARKED_FORMATS else _headings(lines) if kind in HEADED else ()
    )
    bounds = sorted({0, *starts})
    found = []
    for start, end in zip(bounds, [*bounds[1:], len(lines)], strict=True):
        first = start + (kind in MARKED_FORMATS and start in starts)
        if any(line.strip() for line in lines[first:end]):
            found.append(Section(starts.get(start, ""), first + 1, lines[first:end]))
    return found


def _citation_lines(name: str, lines: list[str]) -> Iterator[tuple[int, str]]:
    opening = f"[{name}, "
    for number, line in enumerate(lines):
        if line.startswith(opening) and line.endswith("]"):
            yield number, line[len(opening) : -1]


def _headings(lines: list[str]) -> Iterator[tuple[int, str]]:
    fence = ""
    for number, line in enumerate(lines):
        found = FENCE.match(line)
        if fence:
            fence = "" if found and found[1].startswith(fence) else fence
        elif found:
            fence = found[1]
        elif heading := HEADING.match(line):
            yield number, place_name(heading[1])
        elif number and UNDERLINE.fullmatch(line):
            above = lines[number - 1]
            if above.strip() and not HEADING.match(above) and (number == 1 or not lines[number - 2].strip()):
                yield number - 1, place_name(above)


def part_of(text: str, part: int, characters: int) -> tuple[int, int, str]:
    """The start and end offsets of a numbered part, and a notice that tells the agent how to get the next."""
    starts = list(_part_starts(text, characters))
    parts, part = len(starts), max(part, 1)
    if part > parts:
        raise BadInput(f"There is no part {part}: the text has {count(parts, 'part')}.")
    onward = f" Read on with part={part + 1}." if part < parts else ""
    return starts[part - 1], [*starts, len(text)][part], f"(Part {part} of {parts}.{onward})\n" if parts > 1 else ""


def part_at(text: str, position: int, characters: int) -> int:
    return sum(start <= position for start in _part_starts(text[: position + characters + 1], characters))


def _part_starts(text: str, characters: int) -> Iterator[int]:
    """Each part's start offset. Parts end at a line break, unless that would more than halve them."""
    yield (start := 0)
    while len(text) - start > characters:
        limit = start + characters
        yield (start := text.rfind("\n", limit - characters // 2, limit) + 1 or limit)


def split_text(name: str, text: str, size: int) -> Iterator[str]:
    """Splits at line ends, by bytes. A part that starts mid-page repeats the page marker; mid-table, the header row."""
    lines: list[str] = []
    header, taken = "", 0
    # A line that is too long for a part breaks after a space, if it has one.
    for line in re.findall(rf"[^\n]{{0,{size // 4}}}(?:\n|\Z)|[^\n]{{1,{size // 4}}} |[^\n]{{1,{size // 4}}}", text):
        is_mark = suffix(name) in MARKED_FORMATS and line.startswith(f"[{name}, ")
        if taken + len(line.encode()) > size and lines:
            yield "".join(lines)
            lines = [] if is_mark else [header]
            taken = len(header.encode())
        if is_mark or (suffix(name) in TABLES and header.count("\n") == (suffix(name) in MARKED_FORMATS)):
            header = line if is_mark else header + line.rstrip("\n") + "\n"
        lines.append(line)
        taken += len(line.encode())
    if "".join(lines).strip():
        yield "".join(lines)


def page_at(name: str, text: str, position: int) -> int | None:
    """The number of the page or slide that holds this position, if the document has them."""
    start = text.rfind(f"[{name}, ", 0, position) if suffix(name) in MARKED_FORMATS else -1
    found = PAGE.match(text, start + len(name) + len("[, ")) if start >= 0 else None
    return int(found[1]) if found else None


def without_place_marks(name: str, text: str) -> str:
    """Blanks the lines that mark a page, so that a quote may run over it and every offset stays."""
    marks = rf"(?m)^\[{re.escape(name)}, .*\]$"
    return re.sub(marks, lambda mark: " " * len(mark[0]), text) if suffix(name) in MARKED_FORMATS else text
