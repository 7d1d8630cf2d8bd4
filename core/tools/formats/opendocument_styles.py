"""What an OpenDocument file's styles make of a paragraph or a span: a heading, a clause's number, a look."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from .notation import Look
from .numerals import LEVELS, Counter, numeral


class Styles:
    def __init__(self, *parts: Element) -> None:
        self._styles = {style.get("name"): style for part in parts for style in part.iter("style")}
        self._lists = {style.get("name"): style for part in parts for style in part.iter("list-style")}
        self._outline = next((style for part in parts for style in part.iter("outline-style")), None)
        self._outline_counter = Counter()
        self._counters: dict[str | None, Counter] = {}
        """By a list's id and by its style's name, since a later list may go on from either."""

    def setting(self, element: Element, name: str) -> str:
        style, seen = self._styles.get(element.get("style-name")), set()
        while style is not None and style not in seen:
            seen.add(style)
            if found := next((group.get(name) for group in style if name in group.attrib), ""):
                return found
            style = self._styles.get(style.get("parent-style-name"))
        return ""

    def look(self, element: Element, around: Look) -> Look:
        if "style-name" not in element.attrib:
            return around
        if self.setting(element, "display") == "none":
            return Look.HIDDEN
        if self.setting(element, "text-line-through-style") not in ("", "none"):
            return Look.STRUCK
        position = self.setting(element, "text-position").partition(" ")[0]
        if position in ("", "0", "0%"):
            return around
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
        """The paragraphs of a list and of those within it, each after its number or bullet, if it has one."""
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
    given = {entry.get("level"): entry.attrib for entry in ([] if style is None else style)}
    levels = [given.get(str(at + 1), {}) for at in range(LEVELS)]
    numbers = counter.advance(
        level, [int(entry.get("start-value", 1)) for entry in levels], int(restart) if restart else None
    )
    own = levels[level]
    if not own.get("num-format"):
        return ""
    shown = range(max(level + 1 - int(own.get("display-levels", 1)), 0), level + 1)
    text = ".".join(filter(None, (numeral(numbers[at], levels[at].get("num-format", "")) for at in shown)))
    return f"{own.get('num-prefix', '')}{text}{own.get('num-suffix', '')}".strip() + " "
