"""Word documents as Markdown. Notes, comments, text boxes and tracked changes follow their paragraph."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from xml.etree.ElementTree import Element

from ....text.colours import WHITE, Colour, from_hex
from ...gaps import Gap, not_read
from ..limits import Source
from ..text_marks import (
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
from .docx_styles import Styles, shaded
from .drawings import equation, graphic
from .list_marks import symbol
from .package import Package, is_on, value, within

CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
CHANGES = {"ins": "inserted", "moveTo": "inserted", "del": "deleted", "moveFrom": "deleted"}
LINK_FIELD = re.compile(r'\s*HYPERLINK\s+(?:"(?P<address>[^"]*)")?\s*(?:\\l\s+"(?P<anchor>[^"]*)")?')
MAX_SPAN = 64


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
        self._backdrop: Colour | None = WHITE
        """The colour behind what is being read. None if it is unknown."""
        self._paragraph_now = Element("p")

    def text(self) -> str:
        (body,) = (root := self._package.xml(self._main)).findall("body")
        self._backdrop = from_hex(value(root, "background", "FFFFFF", "color"))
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

    @contextmanager
    def _on(self, backdrop: Colour | None) -> Iterator[None]:
        outer, self._backdrop = self._backdrop, backdrop
        yield
        self._backdrop = outer

    def _flat(self, container: Element) -> str:
        return " ".join(blocks(self._blocks(container, flat=True)).split())

    def _blocks(self, container: Element, flat: bool = False) -> Iterator[str]:
        for element in container:
            if element.tag == "p":
                yield from self._paragraph(element, flat)
            elif element.tag == "tbl":
                with self._on(self._styles.table_backdrop(element, self._backdrop)):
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
        outer, self._paragraph_now = self._paragraph_now, paragraph
        text = join_runs(self._runs(_with_links(paragraph), asides)).strip()
        self._paragraph_now = outer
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
                    with self._on(shaded(cell.find("tcPr/shd"), self._backdrop)):
                        origins[column] = self._flat(cell)
                    cells.append(origins[column])
                cells += [merged_text(cells[-1])] * (min(int(value(cell, "tcPr/gridSpan", "1")), MAX_SPAN) - 1)
            rows.append(cells)
        return rows

    def _runs(self, parent: Iterable[Element], asides: list[str]) -> Iterator[Run]:
        for element in parent:
            if element.tag == "r":
                yield from self._run(element, asides)
            elif element.tag == "oMath":
                yield Run(equation(element))
            elif element.tag == "hyperlink":
                address = self._package.target(self._path, element.get("r:id")) or element.get("address", "")
                # Word's own bookmarks, as in a table of contents, begin with an underscore.
                if (anchor := element.get("anchor", "")) and (address or not anchor.startswith("_")):
                    address += f"#{anchor}"
                yield Run(link(join_runs(self._runs(element, asides)), address))
            elif change := CHANGES.get(element.tag):
                runs = list(self._runs(element, asides))
                asides.append(tracked(change, join_runs(runs)))
                yield from runs if change == "inserted" else ()
            elif not element.tag.endswith("Pr"):
                yield from self._runs(element, asides)

    def _run(self, run: Element, asides: list[str]) -> Iterator[Run]:
        look = self._styles.look(run, self._paragraph_now, self._backdrop)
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
        with self._on(None):  # a text box may lie on anything
            asides += (remark("text box", self._flat(box)) for box in within(drawing, "txbxContent"))
        asides += (remark("watermark", shape.get("string", "")) for shape in drawing.iter("textpath"))
        if "\n" not in (text := graphic(self._package, self._path, drawing)):
            return text
        asides.append(text)
        return ""


def _with_links(paragraph: Element) -> list[Element]:
    """The paragraph's children, with each link that is written as a field made a `hyperlink`."""
    children: list[Element] = []
    starts: list[int] = []
    for child in paragraph:
        children.append(child)
        if (kind := value(child, "fldChar", attribute="fldCharType")) == "begin" or child.tag == "fldSimple":
            starts.append(len(children) - 1)
        if starts and (kind == "end" or child.tag == "fldSimple"):
            field = children[(start := starts.pop()) :]
            code = child.get("instr") or "".join(one.text or "" for run in field for one in run.findall("instrText"))
            if found := LINK_FIELD.match(code):
                children[start:] = [link_ := Element("hyperlink", found.groupdict(""))]
                link_.extend(field)
    return children


def _is_continued(cell: Element, merge: str) -> bool:
    return cell.find(f"tcPr/{merge}") is not None and value(cell, f"tcPr/{merge}") != "restart"


def _form_value(field: Element) -> str:
    """The value of a legacy check box or drop-down list, which stores a state instead of text."""
    if (box := field.find("ffData/checkBox")) is not None:
        return check_box(is_on(box, "default" if box.find("checked") is None else "checked"))
    options = [entry.get("val", "") for entry in field.findall("ffData/ddList/listEntry")]
    return "".join(options[int(value(field, "ffData/ddList/result", "0")) :][:1])
