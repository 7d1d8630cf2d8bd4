"""PowerPoint decks, slide by slide: the title, then the shapes in their reading order, the notes and the comments."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ...gaps import Gap, not_read
from ..layout import Box
from ..limits import Source
from ..text_marks import HIDDEN, Look, Part, Run, blocks, comment, heading, join_runs, link, merged_text, remark, table
from .drawings import equation, graphic
from .list_marks import LEVELS, Counter, numeral
from .package import ON, Package, all_text, value
from .slide_visibility import Visibility

TITLES = ("title", "ctrTitle")
NUMERALS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
NUMBER_TEMPLATES = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}


def read(source: Source) -> Iterator[Part]:
    package = Package(source)
    main = package.related("", "officeDocument")
    if (deck := package.xml(main)).tag != "presentation":
        raise ValueError("not a presentation")
    people = (person for kind in ("commentAuthors", "authors") for person in package.xml(package.related(main, kind)))
    authors = {person.get("id"): person.get("name", "") for person in people}
    frame = Box(0, 0, *(float(value(deck, "sldSz", "inf", side)) for side in ("cx", "cy")))
    for number, entry in enumerate(deck.findall("sldIdLst/sldId"), 1):
        yield f"slide {number}", _Slide(package, package.target(main, entry.get("r:id")), frame).text(authors)


class _Slide:
    def __init__(self, package: Package, path: str, frame: Box) -> None:
        self._package, self._path, self._slide = package, path, package.xml(path)
        self._visibility = Visibility(package, path, self._slide, frame)
        self._shapes = self._slide.findall("cSld/spTree/*")

    def text(self, authors: dict[str | None, str]) -> str:
        slide = self._slide
        if slide.tag != "sld":
            return not_read(Gap.PAGE, reason="It is damaged.")
        shapes = sorted(self._shapes, key=lambda shape: _role(shape) not in TITLES)
        notes = (self._body(shape) for shape in self._related("notesSlide").iter("sp") if _role(shape) == "body")
        comments = (
            comment(authors.get(entry.get("authorId"), ""), entry.findtext("text") or all_text(entry.find("txBody")))
            for kind in ("cm", "reply")
            for entry in self._related("comments").iter(kind)
        )
        backdrop = not_read(Gap.PICTURE, "background") if slide.find("cSld/bg//blip") is not None else ""
        text = blocks([*map(self._shape, shapes), backdrop, remark("speaker notes", " ".join(notes)), *comments], "\n")
        return text if slide.get("show", "1") in ON else f"(This slide is hidden.)\n{text}"

    def _related(self, kind: str) -> Element:
        return self._package.xml(self._package.related(self._path, kind))

    def _shape(self, shape: Element) -> str:
        if shape.tag == "grpSp":
            text = blocks(map(self._shape, shape), "\n")
        elif (grid := shape.find(".//tbl")) is not None:
            text = table(self._rows(grid))
        elif _role(shape) in TITLES:
            text = heading(1, self._body(shape))
        elif _role(shape) == "sldNum":
            text = ""
        else:
            text = blocks([self._body(shape), graphic(self._package, self._path, shape)], "\n")
        is_away = shape in self._shapes and self._visibility.is_off_slide(shape)
        return remark(HIDDEN, text) if is_away or value(shape, "*/cNvPr", attribute="hidden") in ON else text

    def _rows(self, grid: Element) -> list[list[str]]:
        rows: list[list[str]] = []
        for row in grid.findall("tr"):
            cells: list[str] = []
            for column, cell in enumerate(row.findall("tc")):
                if cell.get("hMerge") in ON and cells:
                    cells.append(merged_text(cells[-1]))
                elif cell.get("vMerge") in ON and rows:
                    cells.append(merged_text("".join(rows[-1][column : column + 1])))
                else:
                    cells.append(self._body(cell))
            rows.append(cells)
        return rows

    def _body(self, shape: Element) -> str:
        lines, counter = [], Counter()
        for paragraph in shape.findall("txBody/p"):
            if text := join_runs(self._run(run, shape) for run in paragraph).strip():
                level = min(int(value(paragraph, "pPr", "0", "lvl")), LEVELS - 1)
                lines.append("  " * level + _number(paragraph, level, counter) + text)
        return "\n".join(lines)

    def _run(self, run: Element, shape: Element) -> Run:
        if run.tag == "br":
            return Run("\n")
        if (formula := run.find(".//oMath")) is not None:
            return Run(equation(formula))
        address = self._package.target(self._path, value(run, "rPr/hlinkClick", attribute="r:id"))
        if self._visibility.hides(run, shape if shape in self._shapes else None):
            return Run(all_text(run), Look.HIDDEN)
        rise = float(value(run, "rPr", "0", "baseline").removesuffix("%"))
        look = Look.RAISED if rise > 0 else Look.LOWERED if rise < 0 else Look.PLAIN
        is_struck = value(run, "rPr", "noStrike", "strike") != "noStrike"
        return Run(link(all_text(run), address), Look.STRUCK if is_struck else look)


def _role(shape: Element) -> str:
    return value(shape, "*/nvPr/ph", attribute="type")


def _number(paragraph: Element, level: int, counter: Counter) -> str:
    if (numbered := paragraph.find("pPr/buAutoNum")) is None:
        counter.numbers = {at: number for at, number in counter.numbers.items() if at < level}
        return ""
    style, frame = re.split("(?=Paren|Period|Plain|$)", numbered.get("type", ""), maxsplit=1)
    number = counter.advance(level, [int(numbered.get("startAt", 1))] * LEVELS)[-1]
    return NUMBER_TEMPLATES.get(frame, "{}.").format(numeral(number, NUMERALS.get(style, "1"))) + " "
