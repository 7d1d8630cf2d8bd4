"""Whether a slide's text can be seen: by its place, its size, and its colour on what lies behind it."""

from xml.etree.ElementTree import Element

from ....text.colours import BLACK, MIN_VISIBLE_POINTS, WHITE, Colour, blends_in, from_hex
from ..layout import Box
from .package import Package, value

FILLS = ("solidFill", "gradFill", "blipFill", "pattFill", "grpFill", "noFill")
MIN_ALPHA = 5000
"""Of 100,000."""
PRESETS = {"white": WHITE, "black": BLACK}


class Visibility:
    def __init__(self, package: Package, path: str, slide: Element, frame: Box) -> None:
        layout = package.related(path, "slideLayout")
        master = package.related(layout, "slideMaster")
        self._frame = frame
        self._sheets = [slide, package.xml(layout), package.xml(master)]
        self._theme = {one.tag: one for one in package.xml(package.related(master, "theme")).findall(".//clrScheme/*")}
        maps = (one for sheet in self._sheets for tag in ("overrideClrMapping", "clrMap") for one in sheet.iter(tag))
        self._names = next(maps, Element("none")).attrib

    def is_off_slide(self, shape: Element) -> bool:
        return bool(box := _box(shape)) and not _overlap(box, self._frame)

    def backdrop(self, shape: Element) -> Colour | None:
        """None if it is unknown: a picture, a gradient, or another shape that may lie behind this one."""
        if (fill := _fill(shape.find("spPr"))) is not None and fill.tag != "noFill":
            return self._colour(fill)
        box = _box(shape)
        shapes = (one for sheet in self._sheets for one in sheet.findall("cSld/spTree/*"))
        if any(_is_painted(one) and _overlap(box, _box(one)) for one in shapes):
            return None
        background = next((one for sheet in self._sheets for one in sheet.findall("cSld/bg/*")), None)
        if background is None:
            return WHITE
        is_plain_reference = background.tag == "bgRef" and background.get("idx") == "1001"
        return self._colour(background if is_plain_reference else _fill(background))

    def hides(self, run: Element, shape: Element | None) -> bool:
        """`shape`: the one whose text it is. None in a table or a group, where what lies behind it is not known."""
        properties = run.find("rPr")
        if (size := value(run, "rPr", "", "sz")).isdigit() and int(size) / 100 < MIN_VISIBLE_POINTS:
            return True
        if (fill := _fill(properties)) is None or run.find("rPr/ln/solidFill") is not None:
            return False
        if fill.tag == "noFill" or ((alpha := value(fill, "*/alpha")).isdigit() and int(alpha) < MIN_ALPHA):
            return True
        return shape is not None and blends_in(self._colour(fill), self.backdrop(shape))

    def _colour(self, holder: Element | None) -> Colour | None:
        """None unless it is one plain colour, with no tint or shade."""
        if holder is None or len(holder) != 1 or len(colour := holder[0]):
            return None
        if colour.tag == "schemeClr":
            return self._colour(self._theme.get(self._names.get(name := colour.get("val", ""), name)))
        return PRESETS.get(colour.get("val", "")) or from_hex(colour.get("lastClr") or colour.get("val", ""))


def _fill(properties: Element | None) -> Element | None:
    return None if properties is None else next((one for one in properties if one.tag in FILLS), None)


def _is_painted(shape: Element) -> bool:
    fill = _fill(shape.find("spPr"))
    is_filled = value(shape, "style/fillRef", "0", "idx") != "0" if fill is None else fill.tag != "noFill"
    return is_filled or shape.tag in ("pic", "grpSp", "graphicFrame")


def _box(shape: Element) -> Box | None:
    """None for a placeholder that has its layout's place."""
    place = next(iter([*shape.findall("xfrm"), *shape.findall("*/xfrm")]), None)
    sides = [
        value(place, path, attribute=name) for path, name in (("off", "x"), ("off", "y"), ("ext", "cx"), ("ext", "cy"))
    ]
    if not all(sides):
        return None
    x, y, width, height = map(float, sides)
    return Box(x, y, x + width, y + height) if width and height else None


def _overlap(one: Box | None, other: Box | None) -> bool:
    return not (one and other) or one.overlaps(other)
