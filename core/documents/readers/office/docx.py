"""Word documents as Markdown. Notes, comments, text boxes and tracked changes follow their paragraph."""

import re
from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ...gaps import Gap, not_read
from ..limits import Source
from ..text_marks import (
    Look,
    Part,
    Run,
    blocks,
    check_box,
    comment,
    heading,
    join_runs,
    link,
    merged_text,
    remark,
    table,
    tracked,
)
from .drawings import equation, graphic
from .list_marks import LEVELS, Counter, numeral, symbol
from .package import ON, Package, is_on, value, within

CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
CHANGES = {"ins": "inserted", "moveTo": "inserted", "del": "deleted", "moveFrom": "deleted"}
MAX_SPAN = 64
NUMERALS = {
    "lowerLetter": "a",
    "upperLetter": "A",
    "lowerRoman": "i",
    "upperRoman": "I",
    "decimalZero": "01",
    "none": "",
}
STYLE_TOGGLES = {"vanish": Look.HIDDEN, "strike": Look.STRUCK, "dstrike": Look.STRUCK}
VERT_ALIGN = {"superscript": Look.RAISED, "subscript": Look.LOWERED}


def read(source: Source) -> Iterator[Part]:
    package = Package(source)
    yield "", _Document(package, package.related("", "officeDocument") or "word/document.xml").text()


class _Document:
    def __init__(self, package: Package, main: str) -> None:
        self._package, self._main = package, main
        self._path = main
        """The part that is being read, whose relations name its links and charts."""
        self._styles = Styles(*(package.xml(package.related(main, kind)) for kind in ("styles", "numbering")))
        self._notes = {
            (f"{kind}Reference", note.get("id")): (path, note)
            for kind in ("footnote", "endnote", "comment")
            for path in [package.related(main, f"{kind}s")]
            for note in package.xml(path).findall(kind)
        }
        self._note_count = 0

    def text(self) -> str:
        (body,) = self._package.xml(self._main).findall("body")
        return blocks([*dict.fromkeys(self._headers_and_footers(body)), *self._blocks(body)])

    def _headers_and_footers(self, body: Element) -> Iterator[str]:
        settings = self._package.xml(self._package.related(self._main, "settings"))
        for section in body.iter("sectPr"):
            used = {"first": is_on(section, "titlePg"), "even": is_on(settings, "evenAndOddHeaders")}
            for kind in ("header", "footer"):
                for reference in section.findall(f"{kind}Reference"):
                    if used.get(reference.get("type", ""), True):
                        path = self._package.target(self._main, reference.get("r:id"))
                        yield remark(kind, self._part(path, self._package.xml(path)))

    def _part(self, path: str, element: Element) -> str:
        outer, self._path = self._path, path
        text = self._flat(element)
        self._path = outer
        return text

    def _flat(self, container: Element) -> str:
        return " ".join(blocks(self._blocks(container, flat=True)).split())

    def _blocks(self, container: Element, flat: bool = False) -> Iterator[str]:
        for element in container:
            if element.tag == "p":
                yield from self._paragraph(element, flat)
            elif element.tag == "tbl":
                rows = self._rows(element)
                yield "; ".join(" / ".join(row) for row in rows) if flat else table(rows)
            elif element.tag == "altChunk":
                yield not_read(Gap.OBJECT)
            else:
                yield from self._blocks(element, flat)

    def _paragraph(self, paragraph: Element, flat: bool) -> list[str]:
        asides: list[str] = []
        is_deleted = paragraph.find("pPr/rPr/del") is not None
        label = "" if is_deleted else self._styles.label(paragraph)
        text = join_runs(self._runs(paragraph, asides)).strip()
        level = 0 if flat else self._styles.heading_level(paragraph)
        text = text and label + text
        return [heading(level, text) if level else text, *asides]

    def _rows(self, grid: Element) -> list[list[str]]:
        rows: list[list[str]] = []
        origins: dict[int, str] = {}
        for row in within(grid, "tr"):
            cells = [""] * min(int(value(row, "trPr/gridBefore", "0")), MAX_SPAN)
            for cell in within(row, "tc"):
                column = len(cells)
                if _is_continued(cell, "vMerge"):
                    cells.append(merged_text(origins.get(column, "")))
                elif _is_continued(cell, "hMerge") and column:
                    origins[column] = origins.get(column - 1, "")
                    cells.append(merged_text(origins[column]))
                else:
                    origins[column] = self._flat(cell)
                    cells.append(origins[column])
                cells += [merged_text(cells[-1])] * (min(int(value(cell, "tcPr/gridSpan", "1")), MAX_SPAN) - 1)
            rows.append(cells)
        return rows

    def _runs(self, parent: Element, asides: list[str]) -> Iterator[Run]:
        for element in parent:
            if element.tag == "r":
                yield from self._run(element, asides)
            elif element.tag == "oMath":
                yield Run(equation(element))
            elif element.tag == "hyperlink":
                address = self._package.target(self._path, element.get("r:id"))
                yield Run(link(join_runs(self._runs(element, asides)), address))
            elif change := CHANGES.get(element.tag):
                runs = list(self._runs(element, asides))
                asides.append(tracked(change, join_runs(runs)))
                yield from runs if change == "inserted" else ()
            elif not element.tag.endswith("Pr"):
                yield from self._runs(element, asides)

    def _run(self, run: Element, asides: list[str]) -> Iterator[Run]:
        look = self._styles.look(run)
        for element in run:
            if element.tag in ("t", "delText"):
                yield Run(element.text or "", look)
            elif element.tag in CHARACTERS:
                yield Run(CHARACTERS[element.tag], look)
            elif element.tag in ("sym", "symEx"):
                yield Run(symbol(element.get("font", ""), int(element.get("char", "20"), 16)), look)
            elif element.tag == "ruby":
                yield from self._runs(element, asides)
            elif element.tag in ("drawing", "pict", "object"):
                yield Run(self._drawing(element, asides))
            elif element.tag == "fldChar":
                yield Run(_form_value(element))
            elif (element.tag, element.get("id")) in self._notes:
                yield Run(self._note(element, asides))

    def _note(self, reference: Element, asides: list[str]) -> str:
        path, note = self._notes.pop((reference.tag, reference.get("id")))
        if note.tag == "comment":
            asides.append(comment(note.get("author", ""), self._part(path, note)))
            return ""
        self._note_count += 1
        mark = f"[^{self._note_count}]"
        asides.append(f"{mark}: {self._part(path, note)}")
        return mark

    def _drawing(self, drawing: Element, asides: list[str]) -> str:
        asides += (remark("text box", self._flat(box)) for box in within(drawing, "txbxContent"))
        asides += (remark("watermark", shape.get("string", "")) for shape in drawing.iter("textpath"))
        if "\n" not in (text := graphic(self._package, self._path, drawing)):
            return text
        asides.append(text)
        return ""


def _is_continued(cell: Element, merge: str) -> bool:
    return cell.find(f"tcPr/{merge}") is not None and value(cell, f"tcPr/{merge}") != "restart"


def _form_value(field: Element) -> str:
    """The value of a legacy check box or drop-down list, which stores a state instead of text."""
    if (box := field.find("ffData/checkBox")) is not None:
        return check_box(is_on(box, "default" if box.find("checked") is None else "checked"))
    options = [entry.get("val", "") for entry in field.findall("ffData/ddList/listEntry")]
    return "".join(options[int(value(field, "ffData/ddList/result", "0")) :][:1])


class Styles:
    def __init__(self, styles: Element, numbering: Element) -> None:
        self._styles = {style.get("styleId"): style for style in styles.iter("style")}
        self._lists = {entry.get("numId"): entry for entry in numbering.findall("num")}
        self._definitions = {entry.get("abstractNumId"): entry for entry in numbering.findall("abstractNum")}
        self._counters: dict[Element, Counter] = defaultdict(Counter)
        self._started_levels: set[tuple[str, int]] = set()

    def heading_level(self, paragraph: Element) -> int:
        """Zero for body text."""
        id_ = value(paragraph, "pPr/pStyle")
        name = value(self._styles.get(id_), "name", id_)
        if found := re.fullmatch(r"heading ?(\d)|title", name, re.IGNORECASE):
            return int(found[1] or 1)
        level = int(self._inherited(paragraph, "pPr/outlineLvl") or 9)
        return level + 1 if level < 9 else 0

    def look(self, run: Element) -> Look:
        if run.find("rPr") is None:
            return Look.PLAIN
        settings: dict[str, str] = {}
        for owner in self._with_styles(run, "rPr/rStyle"):
            settings = {setting.tag: setting.get("val", "1") for setting in owner.findall("rPr/*")} | settings
        for name, look in STYLE_TOGGLES.items():
            if settings.get(name) in ON:
                return look
        # Text can also be raised by an explicit offset, in half points.
        raised = Look.RAISED if re.fullmatch(r"[4-9]|1\d", settings.get("position", "")) else Look.PLAIN
        return VERT_ALIGN.get(settings.get("vertAlign", ""), raised)

    def label(self, paragraph: Element) -> str:
        """The paragraph's number or bullet, indented by its level. Call it once for each paragraph, in order."""
        id_ = self._inherited(paragraph, "pPr/numPr/numId")
        if (definition := self._definition(id_)) is None:
            return ""
        overrides = {int(entry.get("ilvl", 0)): entry for entry in self._lists[id_].findall("lvlOverride")}
        levels = {
            int(entry.get("ilvl", 0)): entry for entry in (*definition.iter("lvl"), *self._lists[id_].iter("lvl"))
        }
        style = value(paragraph, "pPr/pStyle")
        linked = next((at for at, entry in levels.items() if style and value(entry, "pStyle") == style), 0)
        level = min(int(self._inherited(paragraph, "pPr/numPr/ilvl") or linked), LEVELS - 1)
        restart = "" if (id_, level) in self._started_levels else value(overrides.get(level), "startOverride")
        self._started_levels.add((id_, level))
        starts = [
            int(value(overrides.get(at), "startOverride") or value(levels.get(at), "start", "0"))
            for at in range(LEVELS)
        ]
        numbers = self._counters[definition].advance(level, starts, int(restart) if restart else None)
        own = levels.get(level)
        if value(own, "numFmt") == "bullet":
            return f"{'  ' * level}- "

        def written(place: re.Match[str]) -> str:
            at = min(int(place[1]) - 1, level)
            is_legal = own is not None and own.find("isLgl") is not None
            return numeral(numbers[at], "1" if is_legal else NUMERALS.get(value(levels.get(at), ".//numFmt"), "1"))

        text = re.sub("%([1-9])", written, value(own, "lvlText")).strip()
        return text and f"{'  ' * level}{text} "

    def _definition(self, list_id: str) -> Element | None:
        definition = self._definitions.get(value(self._lists.get(list_id), "abstractNumId"))
        if style := value(definition, "numStyleLink"):
            shared = self._lists.get(value(self._styles.get(style), "pPr/numPr/numId"))
            return self._definitions.get(value(shared, "abstractNumId"))
        return definition

    def _inherited(self, paragraph: Element, path: str) -> str:
        return next(filter(None, (value(owner, path) for owner in self._with_styles(paragraph, "pPr/pStyle"))), "")

    def _with_styles(self, element: Element, path: str) -> Iterator[Element]:
        """The element, its style, and those that the style is based on."""
        yield element
        style, seen = self._styles.get(value(element, path)), set()
        while style is not None and style not in seen:
            seen.add(style)
            yield style
            style = self._styles.get(value(style, "basedOn"))
