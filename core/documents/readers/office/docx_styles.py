"""What a Word document's styles and lists make of a paragraph or a run: its number, its level and its look."""

import re
from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ....text.colours import BLACK, MIN_VISIBLE_POINTS, WHITE, Colour, blends_in, from_hex
from ..text_marks import Look
from .list_marks import LEVELS, Counter, numeral
from .package import ON, value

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


def shaded(shading: Element | None, behind: Colour | None) -> Colour | None:
    if shading is None:
        return behind
    is_plain = shading.get("val", "clear") in ("clear", "nil")
    return from_hex(shading.get("fill", "")) or behind if is_plain else None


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

    def table_backdrop(self, table: Element, behind: Colour | None) -> Colour | None:
        """Unknown if its style shades any part of it."""
        _, *styles = self._with_styles(table, "tblPr/tblStyle")
        is_styled = any(shaded(shading, behind) != behind for style in styles for shading in style.iter("shd"))
        return None if is_styled else shaded(table.find("tblPr/shd"), behind)

    def look(self, run: Element, paragraph: Element, behind: Colour | None) -> Look:
        around = list(self._with_styles(paragraph, "pPr/pStyle"))
        owners = [*self._with_styles(run, "rPr/rStyle"), *around[1:]]
        settings: dict[str, str] = {}
        for owner in owners:
            settings = {setting.tag: setting.get("val", "1") for setting in owner.findall("rPr/*")} | settings
        for owner, path in [*((one, "pPr/shd") for one in around[::-1]), *((one, "rPr/shd") for one in owners[::-1])]:
            behind = shaded(owner.find(path), behind)
        if (highlight := settings.get("highlight", "none")) != "none":
            behind = {"white": WHITE, "black": BLACK}.get(highlight)
        is_tiny = (size := settings.get("sz", "")).isdigit() and int(size) / 2 < MIN_VISIBLE_POINTS
        if is_tiny or blends_in(from_hex(settings.get("color", "")), behind):
            return Look.HIDDEN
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
