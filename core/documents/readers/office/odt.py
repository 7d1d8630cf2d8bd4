"""OpenDocument text as Markdown: paragraphs, lists, tables and frames. `ods.py` uses it for cells too."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ....text.colours import MIN_VISIBLE_POINTS, WHITE, Colour, blends_in, from_hex
from ...gaps import Gap, not_read
from ..limits import Source
from ..text_marks import Look, Part, Run, blocks, comment, heading, join_runs, link, merged_text, remark, table, tracked
from .list_marks import LEVELS, Counter, numeral
from .package import Package, within

CHARACTERS = {"tab": "\t", "line-break": "\n"}
DECLARATIONS = ("tracked-changes", "forms", "number", "annotation", "table-of-content-source", "title", "desc")
SHAPES = ("frame", "custom-shape", "rect", "ellipse", "g", "control")
MAX_REPEATS = 64


class OpenDocument:
    def __init__(self, package: Package) -> None:
        self._package = package
        self.content, self.page_styles = package.xml("content.xml"), package.xml("styles.xml")
        self.styles = Styles(self.page_styles, self.content)
        self._changes = {region.get("id"): region for region in self.content.iter("changed-region")}
        self._inserting: dict[str | None, list[Run]] = {}

    def flat(self, container: Element) -> str:
        return " ".join(blocks(self.blocks(container, flat=True)).split())

    def blocks(self, container: Element, flat: bool = False) -> Iterator[str]:
        for element in container:
            yield from self._block(element, flat)

    def comment(self, annotation: Element) -> str:
        return comment(annotation.findtext("creator", ""), self.flat(annotation))

    def shape(self, shape: Element) -> str:
        label = shape.findtext("desc") or shape.findtext("title") or ""
        if (embedded := shape.find("object")) is not None:
            inner = self._package.xml(f"{embedded.get('href', '').removeprefix('./').rstrip('/')}/content.xml")
            if formula := inner.findtext(".//annotation"):
                return f"${' '.join(formula.split())}$"
            if (chart := inner.find("body/chart/chart")) is not None:
                title = " ".join(part for found in chart.findall("title") for part in found.itertext())
                return not_read(Gap.CHART, title or label)
        if shape.tag == "control" or any(child.tag in ("object", "object-ole", "plugin") for child in shape):
            return not_read(Gap.OBJECT, label)
        return not_read(Gap.PICTURE, label) if shape.find("image") is not None else remark("text box", self.flat(shape))

    def _block(self, element: Element, flat: bool, label: str = "") -> Iterator[str]:
        if element.tag in ("p", "h"):
            asides: list[str] = []
            text = join_runs(self._runs(element, self.styles.look(element, Look.PLAIN), asides)).strip()
            level = self.styles.heading_level(element)
            text = text and (label or self.styles.outline_label(element)) + text
            yield heading(level, text) if level and not flat else text
            yield from asides
        elif element.tag == "list":
            for child, number in self.styles.numbered(element):
                yield from self._block(child, flat, number)
        elif element.tag == "table":
            rows = self._rows(element)
            yield "; ".join(" / ".join(row) for row in rows) if flat else table(rows)
        elif element.tag in SHAPES:
            yield self.shape(element)
        elif element.get("display") == "none":
            yield remark("hidden text", self.flat(element))
        elif element.tag not in DECLARATIONS:
            yield from self.blocks(element, flat)

    def _rows(self, grid: Element) -> list[list[str]]:
        rows: list[list[str]] = []
        merged: dict[tuple[int, int], str] = {}
        for row in within(grid, "table-row"):
            cells: list[str] = []
            for cell in row:
                text = self.flat(cell)
                for down in range(min(int(cell.get("number-rows-spanned", 1)), 1_000)):
                    for across in range(min(int(cell.get("number-columns-spanned", 1)), MAX_REPEATS)):
                        merged.setdefault((len(rows) + down, len(cells) + across), merged_text(text))
                for _ in range(min(int(cell.get("number-columns-repeated", 1)), MAX_REPEATS)):
                    cells.append(text or merged.get((len(rows), len(cells)), ""))
            rows += [cells] * min(int(row.get("number-rows-repeated", 1)), MAX_REPEATS)
        return rows

    def _runs(self, parent: Element, look: Look, asides: list[str]) -> Iterator[Run]:
        yield self._run(parent.text, look)
        for element in parent:
            if element.tag == "s":
                yield Run(" " * min(int(element.get("c", 1)), MAX_REPEATS), look)
            elif element.tag in CHARACTERS:
                yield Run(CHARACTERS[element.tag], look)
            elif element.tag == "a":
                yield Run(link(join_runs(self._runs(element, look, asides)), element.get("href", "")))
            elif element.tag == "note":
                mark = f"[^{element.findtext('note-citation', '')}]"
                asides.append(f"{mark}: {self.flat(element)}")
                yield Run(mark)
            elif element.tag == "annotation":
                asides.append(self.comment(element))
            elif element.tag in SHAPES and element.find(".//p") is not None and element.find("image") is None:
                asides.append(self.shape(element))
            elif element.tag in SHAPES:
                yield Run(self.shape(element))
            elif element.tag.startswith("change"):
                asides.append(self._change(element))
            elif element.tag != "number":
                yield from self._runs(element, self.styles.look(element, look), asides)
            yield self._run(element.tail, look)

    def _run(self, text: str | None, look: Look) -> Run:
        run = Run(re.sub(r"[ \t\r\n]+", " ", text or ""), look)
        for inserted in self._inserting.values():
            inserted.append(run)
        return run

    def _change(self, mark: Element) -> str:
        id_ = mark.get("change-id")
        region = self._changes.get(id_, Element("unknown"))
        if (deletion := region.find("deletion")) is not None:
            return tracked(
                "deleted", " ".join("".join(part.itertext()) for part in deletion if part.tag != "change-info")
            )
        if mark.tag == "change-start" and region.find("insertion") is not None:
            self._inserting[id_] = []
            return ""
        return tracked("inserted", join_runs(self._inserting.pop(id_, ())))


class Styles:
    def __init__(self, *parts: Element) -> None:
        self._styles = {style.get("name"): style for part in parts for style in part.iter("style")}
        self._lists = {style.get("name"): style for part in parts for style in part.iter("list-style")}
        self._outline = next((style for part in parts for style in part.iter("outline-style")), None)
        self._outline_counter = Counter()
        self._counters: dict[str | None, Counter] = {}
        """Keyed by both list id and style name, since a later list may continue from either."""
        self._unseen: set[Element] = set()
        self._shown_again: set[Element] = set()
        """Spans that give their own colour or size to text that would be unseen."""
        for body in (body for part in parts for body in part.findall("body/text")):
            self._find_unseen(body, None, WHITE, False)

    def _find_unseen(self, element: Element, colour: Colour | None, behind: Colour | None, is_tiny: bool) -> None:
        """Text that is tiny, or has the colour of what is behind it."""
        colour = from_hex(self.setting(element, "color")[1:]) or colour
        behind = None if element.tag in SHAPES else from_hex(self.setting(element, "background-color")[1:]) or behind
        size = re.fullmatch(r"(\d+\.?\d*)pt", self.setting(element, "font-size"))
        is_tiny = float(size[1]) < MIN_VISIBLE_POINTS if size else is_tiny
        if is_tiny or blends_in(colour, behind):
            self._unseen.add(element)
        for child in element:
            self._find_unseen(child, colour, behind, is_tiny)
            if element in self._unseen and child not in self._unseen and self.setting(element, "display") != "none":
                self._shown_again.add(child)

    def setting(self, element: Element, name: str) -> str:
        style, seen = self._styles.get(element.get("style-name")), set()
        while style is not None and style not in seen:
            seen.add(style)
            if found := next((group.get(name) for group in style if name in group.attrib), ""):
                return found
            style = self._styles.get(style.get("parent-style-name"))
        return ""

    def look(self, element: Element, inherited: Look) -> Look:
        if "style-name" not in element.attrib:
            return inherited
        if self.setting(element, "display") == "none" or element in self._unseen:
            return Look.HIDDEN
        if inherited is Look.HIDDEN and element in self._shown_again:
            inherited = Look.PLAIN
        if self.setting(element, "text-line-through-style") not in ("", "none"):
            return Look.STRUCK
        position = self.setting(element, "text-position").partition(" ")[0]
        if position in ("", "0", "0%"):
            return inherited
        return Look.LOWERED if position.startswith(("sub", "-")) else Look.RAISED

    def heading_level(self, paragraph: Element) -> int:
        """Zero for body text."""
        return int(paragraph.get("outline-level") or 1) if paragraph.tag == "h" else 0

    def outline_label(self, paragraph: Element) -> str:
        if not (level := self.heading_level(paragraph)) or paragraph.get("is-list-header") == "true":
            return ""
        restart = paragraph.get("start-value") if paragraph.get("restart-numbering") == "true" else None
        return _label(self._outline, self._outline_counter, level - 1, restart)

    def numbered(self, outermost: Element) -> Iterator[tuple[Element, str]]:
        """The paragraphs of a list and its nested lists, each with its number or bullet, or ""."""
        name = outermost.get("style-name")
        earlier = name if outermost.get("continue-numbering") == "true" else outermost.get("continue-list", "")
        counter = self._counters[name] = self._counters[outermost.get("id")] = self._counters.get(earlier) or Counter()
        return self._items(outermost, self._lists.get(name), counter, 0)

    def _items(
        self, items: Element, style: Element | None, counter: Counter, level: int
    ) -> Iterator[tuple[Element, str]]:
        for item in items:
            is_first = item.tag == "list-item"
            for child in item:
                if child.tag == "list":
                    yield from self._items(child, self._lists.get(child.get("style-name"), style), counter, level + 1)
                elif child.tag in ("p", "h") and is_first:
                    yield child, "  " * level + (_label(style, counter, level, item.get("start-value")) or "- ")
                    is_first = False
                else:
                    yield child, ""


def _label(style: Element | None, counter: Counter, level: int, restart: str | None) -> str:
    level = min(level, LEVELS - 1)
    by_level = {entry.get("level"): entry.attrib for entry in ([] if style is None else style)}
    levels = [by_level.get(str(at + 1), {}) for at in range(LEVELS)]
    numbers = counter.advance(
        level, [int(entry.get("start-value", 1)) for entry in levels], int(restart) if restart else None
    )
    own = levels[level]
    if not own.get("num-format"):
        return ""
    shown = range(max(level + 1 - int(own.get("display-levels", 1)), 0), level + 1)
    text = ".".join(filter(None, (numeral(numbers[at], levels[at].get("num-format", "")) for at in shown)))
    return f"{own.get('num-prefix', '')}{text}{own.get('num-suffix', '')}".strip() + " "


def read(source: Source) -> Iterator[Part]:
    document = OpenDocument(Package(source))
    (body,) = document.content.findall("body/text")
    headers_and_footers = (
        remark(margin.tag.partition("-")[0], document.flat(margin))
        for margin in document.page_styles.findall("master-styles/master-page/*")
        if margin.tag.startswith(("header", "footer")) and margin.get("display") != "false"
    )
    yield "", blocks([*dict.fromkeys(headers_and_footers), *document.blocks(body)])
