"""Rich text as Markdown."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement

from ....text.strings import decode
from ...gaps import Gap, not_read
from ..limits import Source
from ..text_marks import Look, Part, Run, blocks, comment, heading, join_runs, link, merged_text, remark, table, tracked
from .drawings import equation
from .list_marks import FONTS, PRIVATE, symbol
from .rtf_tokens import Group, Word, code_pages, parse

CHARACTERS = {"tab": "\t", "line": "\n", "emdash": "—", "endash": "–", "bullet": "•", "emspace": " ", "enspace": " "}
CHARACTERS |= {"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "nestcell": " / ", "nestrow": "; "}
LOOKS = {"super": Look.RAISED, "up": Look.RAISED, "sub": Look.LOWERED, "dn": Look.LOWERED, "v": Look.HIDDEN}
LOOKS |= {"strike": Look.STRUCK, "striked": Look.STRUCK}
CHANGES = {"deleted": "deleted", "revised": "inserted"}
NOT_TEXT = ("fonttbl", "colortbl", "stylesheet", "info", "nonshppict", "nonesttables", "shprslt", "mmathPict")
INDEX_ENTRIES = ("xe", "tc")
LINK = re.compile(r'HYPERLINK "(\w+:[^"]+)"')
HEADERS_AND_FOOTERS = tuple(f"{kind}{side}" for kind in ("header", "footer") for side in ("", "l", "r", "f"))
EDGE_TOLERANCE = 30
"""In twentieths of a point. Cell edges that are closer count as one."""


@dataclass
class Format:
    """Character formatting, which lasts until the end of its group."""

    font: int | None = None
    look: Look = Look.PLAIN
    change: str = ""
    fallback_bytes: int = 1
    """The number of fallback bytes after a Unicode character, for programs that cannot read Unicode."""


def read(source: Source) -> Iterator[Part]:
    data = decode(source.data).encode() if source.data.startswith((b"\xff\xfe", b"\xfe\xff")) else source.data
    document = parse(data)
    yield "", _Text(code_pages(document)).of(document, Format(document.number("deff")))


class _Text:
    def __init__(self, pages: dict[int | None, str]) -> None:
        self._code_pages = pages
        self._blocks: list[str] = []
        self._runs: list[Run] = []
        self._asides: list[str] = []
        self._changes: list[tuple[str, Run]] = []
        self._table = Table()
        self._in_table, self._heading, self._notes, self._author = False, 0, 0, ""

    def of(self, group: Group, outer: Format) -> str:
        self._walk(group, replace(outer))
        self._in_table = False
        self._end_paragraph()
        return blocks(self._blocks)

    def _flat(self, group: Group, form: Format) -> str:
        return " ".join(_Text(self._code_pages).of(group, replace(form, look=Look.PLAIN)).split())

    def _walk(self, group: Group, form: Format) -> None:
        skipped = 0
        for item in group.items:
            if isinstance(item, Group):
                self._group(item, replace(form))
            elif isinstance(item, Word):
                self._word(item, form)
            else:
                self._write(item if isinstance(item, str) else self._decoded(item[skipped:], form), form)
            skipped = form.fallback_bytes if isinstance(item, Word) and item.name == "u" else 0

    def _decoded(self, data: bytes, form: Format) -> str:
        page = self._code_pages.get(form.font, self._code_pages[None])
        return "".join(symbol(page, code) for code in data) if page in FONTS else data.decode(page, "replace")

    def _write(self, text: str, form: Format) -> None:
        if form.change:
            self._changes.append((form.change, Run(text, form.look)))
        if form.change != "deleted":
            self._runs.append(Run(text, form.look))

    def _group(self, group: Group, form: Format) -> None:
        name = group.name
        if name in ("pict", "shppict", "NeXTGraphic", "object"):
            self._runs.append(Run(not_read(Gap.OBJECT if name == "object" else Gap.PICTURE)))
        elif name in HEADERS_AND_FOOTERS:
            if (margin := remark(name[:6], self._flat(group, form))) not in self._blocks[-len(HEADERS_AND_FOOTERS) :]:
                self._blocks.append(margin)
        elif name == "footnote":
            self._notes += 1
            self._runs.append(Run(f"[^{self._notes}]"))
            self._asides.append(f"[^{self._notes}]: {self._flat(group, form)}")
        elif name == "atnauthor":
            self._author = self._flat(group, form)
        elif name == "annotation":
            self._asides.append(comment(self._author, self._flat(group, form)))
        elif name == "shpinst":
            self._asides.append(remark("text box", self._flat(group.child("shptxt"), form)))
            self._runs.append(Run(not_read(Gap.PICTURE) * group.contains("pict")))
        elif name == "field" and (address := LINK.search(self._flat(group.child("fldinst"), form))):
            self._runs.append(Run(link(self._flat(group.child("fldrslt"), form), address[1])))
        elif name == "moMath":
            self._runs.append(Run(equation(self._equation(group, form))))
        elif name in ("listtext", "pntext"):
            label = self._flat(group, form)
            self._runs.append(Run(label and f"{label if any(map(str.isalnum, label)) else '-'} "))
        elif name in ("moMathPara", "nesttableprops") or not (name in NOT_TEXT + INDEX_ENTRIES or group.is_optional):
            self._walk(group, form)

    def _equation(self, group: Group, form: Format) -> Element:
        """Rebuilds an equation's XML. RTF uses Word's element names, prefixed with "m"."""
        element = Element(group.name.removeprefix("m"))
        inner = [item for item in group.items if isinstance(item, Group) and item.name.startswith("m")]
        if inner:
            element.extend(self._equation(item, form) for item in inner)
        else:
            element.set("val", text := self._flat(group, form))
            SubElement(element, "t").text = "" if element.tag.endswith("Pr") else text
        return element

    def _word(self, word: Word, form: Format) -> None:
        name, number = word
        if name in CHARACTERS:
            self._write(CHARACTERS[name], form)
        elif name == "u" and number is not None:
            code = number % 0x10000
            self._write(symbol(self._code_pages.get(form.font, ""), code) if code in PRIVATE else chr(code), form)
        elif name in LOOKS:
            form.look = LOOKS[name] if number != 0 else Look.PLAIN if form.look is LOOKS[name] else form.look
        elif name in CHANGES:
            form.change = CHANGES[name] if number != 0 else ""
        elif name == "nosupersub":
            form.look = Look.PLAIN
        elif name == "plain":
            form.look, form.change, form.font = Look.PLAIN, "", None
        elif name == "f":
            form.font = number
        elif name == "uc":
            form.fallback_bytes = number or 0
        else:
            self._structure(word)

    def _structure(self, word: Word) -> None:
        if word.name == "pard":
            self._in_table, self._heading = False, 0
        elif word.name == "intbl":
            self._in_table = True
        elif word.name == "outlinelevel":
            self._heading = ((word.number or 0) + 1) % 10
        elif word.name in ("par", "sect", "page"):
            self._end_paragraph()
        elif word.name == "cell":
            self._table.cells.append(" ".join(self._flush_paragraph()))
        else:
            self._table.feed(word)

    def _flush_paragraph(self) -> list[str]:
        """Returns the current paragraph and its remarks, and starts a new one."""
        changes = groupby(self._changes, key=lambda change: change[0])
        remarks = [tracked(change, join_runs(run for _, run in runs)) for change, runs in changes]
        taken = [join_runs(self._runs).strip(), *self._asides, *remarks]
        self._runs, self._asides, self._changes = [], [], []
        return taken

    def _end_paragraph(self) -> None:
        if self._in_table:
            self._runs.append(Run(" "))
            return
        text, *remarks = self._flush_paragraph()
        self._blocks += [self._table.flush(), heading(self._heading, text) if self._heading else text, *remarks]


class Table:
    """Builds a table. Each RTF row gives its own cells' right edges, so columns are found by comparing rows."""

    def __init__(self) -> None:
        self.cells: list[str] = []
        self._edges: list[tuple[int, str]] = []
        self._merge = ""
        self._rows: list[list[tuple[str, int, str]]] = []

    def feed(self, word: Word) -> None:
        if word.name == "trowd":
            self._edges = []
        elif word.name in ("clmrg", "clvmrg"):
            self._merge = word.name
        elif word.name == "cellx":
            self._edges.append((word.number or 0, self._merge))
            self._merge = ""
        elif word.name == "row":
            last = self._edges[-1][0] if self._edges else 0
            edges = [*self._edges, *((last + 2 * EDGE_TOLERANCE * (at + 1), "") for at in range(len(self.cells)))]
            self._rows.append([(text, *edge) for text, edge in zip(self.cells, edges, strict=False)])
            self.cells = []

    def flush(self) -> str:
        """Returns the rows so far as a Markdown table, and starts a new one."""
        edges = sorted({edge for row in self._rows for _, edge, _ in row})
        columns = [edge for at, edge in enumerate(edges) if not at or edge - edges[at - 1] > EDGE_TOLERANCE]
        rows: list[list[str]] = []
        for row in self._rows:
            cells: list[str] = []
            for text, edge, merge in row:
                beside = cells[-1:] if merge == "clmrg" else rows[-1][len(cells) :] if merge and rows else []
                cells.append(merged_text(beside[0]) if beside else text.strip())
                cells += [merged_text(cells[-1])] * (bisect(columns, edge) - len(cells))
            rows.append(cells)
        self._rows = []
        return table(rows)
