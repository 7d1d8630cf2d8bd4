"""Finds the text of an HTML page that is hidden, raised, lowered or struck out, from its tags and its own CSS."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import tinycss2
from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString
from soupsieve import SelectorSyntaxError
from tinycss2.color3 import RGBA, parse_color

from ...text.colours import BLACK, MIN_VISIBLE_POINTS, WHITE, Colour, blends_in
from .text_marks import Look

Style = dict[str, list[Any]]
"""The tokens of each property's value."""
POINTS = {"px": 0.75, "pt": 1, "em": 12, "rem": 12, "%": 0.12}
OFF_SCREEN_POINTS = -500
MIN_OPACITY = 0.05
MAX_RULES = 300
MAX_SELECTORS = 20
"""Of one rule."""
PROPERTIES = re.compile(
    "display|visibility|opacity|color|background.*|font-size|overflow|(max-)?(height|width)|left|top|text-indent"
    "|vertical-align|text-decoration.*"
)
ATTRIBUTES = {"color": "color", "text": "color", "bgcolor": "background-color"}
LOOKS = {"sup": Look.RAISED, "super": Look.RAISED, "sub": Look.LOWERED} | dict.fromkeys(
    ("s", "strike", "del"), Look.STRUCK
)
"""By tag, or by the value of `vertical-align`."""


@dataclass(frozen=True)
class _Inherited:
    is_gone: bool = False
    is_invisible: bool = False
    is_tiny: bool = False
    is_transparent: bool = False
    colour: Colour | None = BLACK
    """None if it is unknown."""
    backdrop: Colour | None = WHITE
    """None if it is a picture, or unknown."""
    look: Look = Look.PLAIN

    @property
    def is_hidden(self) -> bool:
        is_blended = blends_in(self.colour, self.backdrop)
        return self.is_gone or self.is_invisible or self.is_tiny or self.is_transparent or is_blended


def styled_strings(soup: BeautifulSoup) -> Iterator[tuple[NavigableString, Look]]:
    styles = _from_style_sheets(soup)
    # A style sheet that is not here may give any element its colours.
    page = _Inherited(colour=None, backdrop=None) if soup.select_one("link[rel=stylesheet]") else _Inherited()
    waiting: list[tuple[Tag, _Inherited]] = [(soup, page)]
    while waiting:
        element, outer = waiting.pop()
        style = {name: _tokens(str(element[key])) for key, name in ATTRIBUTES.items() if element.has_attr(key)}
        style |= styles.get(id(element), {}) | _declarations(str(element.get("style", "")))
        own = _applied(style, replace(outer, is_gone=outer.is_gone or element.has_attr("hidden")))
        own = replace(own, backdrop=None) if element.has_attr("background") else own
        if look := _look(element, style):
            own = replace(own, look=look)
        for child in element.children:
            if isinstance(child, Tag):
                waiting.append((child, own))
            elif type(child) is NavigableString and own.is_hidden and any(map(str.isalnum, child)):
                yield child, Look.HIDDEN
            elif type(child) is NavigableString and own.look != Look.PLAIN and child.strip():
                yield child, own.look


def _look(element: Tag, style: Style) -> Look | None:
    words = {name: tinycss2.serialize(tokens).lower() for name, tokens in style.items()}
    if any("line-through" in text for name, text in words.items() if name.startswith("text-decoration")):
        return Look.STRUCK
    if element.name == "span" and re.fullmatch(r"0?\.[5-7]\d*em", words.get("font-size", "")) and "top" in words:
        return Look.RAISED if words["top"].startswith("-") else Look.LOWERED
    return LOOKS.get(element.name) or LOOKS.get(words.get("vertical-align", ""))


def _from_style_sheets(soup: BeautifulSoup) -> dict[int, Style]:
    """By the element's `id()`. Rules for other media, or for a state such as hover, are left out."""
    sheets = (tinycss2.parse_stylesheet(sheet.get_text(), True, True) for sheet in soup.select("style"))
    rules = [
        (rule.prelude, _declarations(rule.content))
        for sheet in sheets
        for rule in sheet
        if rule.type == "qualified-rule"
    ]
    styles = defaultdict[int, Style](dict)
    selectors = [
        (selector, style)
        for prelude, style in [rule for rule in rules if rule[1]][:MAX_RULES]
        for selector in _selectors(prelude)
    ]
    for selector, style in sorted(selectors, key=lambda one: _specificity(one[0])):
        with suppress(SelectorSyntaxError, NotImplementedError):
            for element in soup.select(selector):
                styles[id(element)] |= style
    return styles


def _selectors(prelude: list[Any]) -> list[str]:
    parts = groupby(prelude, key=lambda token: token == ",")
    return [tinycss2.serialize(tokens) for is_comma, tokens in parts if not is_comma][:MAX_SELECTORS]


def _specificity(selector: str) -> tuple[int, int]:
    """Its ids, and its classes, attributes and states."""
    return selector.count("#"), sum(map(selector.count, ".[:"))


def _declarations(css: object) -> Style:
    parsed = tinycss2.parse_declaration_list(css, True, True) if css else ()
    kept = (one for one in parsed if one.type == "declaration" and PROPERTIES.fullmatch(one.lower_name))
    return {one.lower_name: [token for token in one.value if token.type != "whitespace"] for one in kept}


def _tokens(value: str) -> list[Any]:
    return [tinycss2.parse_one_component_value(value)]


def _applied(style: Style, outer: _Inherited) -> _Inherited:
    if not style:
        return outer
    words = {name: tinycss2.serialize(tokens).lower() for name, tokens in style.items()}
    sizes = {name: size for name, tokens in style.items() if tokens and (size := _points(tokens[0])) is not None}
    is_shut = words.get("overflow") == "hidden" and any(
        sizes.get(name, 9) <= 1 for name in ("height", "max-height", "width", "max-width")
    )
    is_away = any(sizes.get(name, 0) < OFF_SCREEN_POINTS for name in ("left", "top", "text-indent"))
    is_gone = words.get("display") == "none" or sizes.get("opacity", 1) < MIN_OPACITY or is_shut or is_away
    colour, backdrop, is_transparent = outer.colour, outer.backdrop, outer.is_transparent
    if words.get("color", "inherit") != "inherit":
        ink = next(iter(_colours(style["color"])), None)
        colour, is_transparent = _rgb(ink) if ink else None, ink is not None and ink.alpha < MIN_OPACITY
    for name in (one for one in style if one.startswith("background")):
        for given in _colours(style[name]):
            backdrop = _rgb(given) if given.alpha == 1 else None if given.alpha else backdrop
        if any(token.type in ("url", "function") and not _colours([token]) for token in style[name]):
            backdrop = None
    return _Inherited(
        outer.is_gone or is_gone,
        words["visibility"] in ("hidden", "collapse") if "visibility" in words else outer.is_invisible,
        sizes.get("font-size", MIN_VISIBLE_POINTS) < MIN_VISIBLE_POINTS if "font-size" in words else outer.is_tiny,
        is_transparent,
        colour,
        backdrop,
        outer.look,
    )


def _points(token: Any) -> float | None:
    """A length in points. A bare number is as it is."""
    unit = {"number": "pt", "percentage": "%"}.get(token.type) or getattr(token, "lower_unit", "")
    return float(token.value * POINTS[unit]) if unit in POINTS else None


def _colours(tokens: list[Any]) -> list[RGBA]:
    return [colour for token in tokens if isinstance(colour := parse_color(token), RGBA)]


def _rgb(colour: RGBA) -> Colour:
    return round(255 * colour.red), round(255 * colour.green), round(255 * colour.blue)
