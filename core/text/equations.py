"""Equations in Markdown, in each way that models write TeX. Dollar signs of prices and shell variables stay text."""

import html
import re
from typing import NamedTuple
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

# Neither a backtick nor an empty line, so that an equation never reaches out of its paragraph or into code.
_BODY = r"(?:[^`\n\\]|\\.|\\?\n(?![ \t>]*\n)){1,2000}?"
EQUATION = re.compile(
    rf"""https?://\S+ | \\[\\$]
    | ^```math\n(?P<fenced>[^`]{{1,2000}})\n```$
    | \$\$(?P<dollars>{_BODY})\$\$
    | \\\[(?P<brackets>{_BODY})\\\]
    | \\\((?P<parentheses>{_BODY})\\\)
    | (?<![0-9A-Za-z$])\$(?!\s)(?P<dollar>(?:(?!\ \|\ )[^`\n$\\]|\\.){{1,300}})(?<!\s)\$(?![0-9A-Za-z])""",
    re.X | re.M,
)
"""An address or an escape is matched only to be passed over."""
INLINE, UNAMBIGUOUS = ("parentheses", "dollar"), ("parentheses", "fenced")
NOTATION = re.compile(r"\\[A-Za-z]|[=^_]")
VARIABLE = re.compile(r"\s*[A-Za-z](?:\(\w\)|\s*[-+<>]\s*\w+)?\s*")
CLOSES_FIRST = re.compile(r"[^(\[]*\)")
"""As between the dollar signs of "Profit ($) = Revenue ($)"."""
MACRO = re.compile(r"\\(?:[egx]?def|let|(?:re)?new(?:command|environment)|providecommand|DeclareMathOperator)\b")
"""A few macros that call one another expand without end."""
ELEMENT = re.compile("math|m([inos]|row|text|space|frac|sqrt|root|style|phantom|table|t[rd]|(su[bp]|under|over)+)")
ATTRIBUTES = {"display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "accent", "linethickness", "width"}


class Equation(NamedTuple):
    tex: str
    is_inline: bool
    source: str
    """As it was written, with its delimiters."""


def equation_in(found: re.Match[str]) -> Equation | None:
    """`found` is a match of `EQUATION`."""
    if not (kind := found.lastgroup) or MACRO.search(tex := found[kind]):
        return None
    plain = re.sub(r"\\[^A-Za-z]", "?", tex)
    is_variable = kind != "brackets" and VARIABLE.fullmatch(plain)  # "\[A\]" is how Markdown escapes "[A]"
    if kind not in UNAMBIGUOUS and (CLOSES_FIRST.match(plain) or not (is_variable or NOTATION.search(plain))):
        return None
    return Equation(re.sub(r"\n[ \t]*(?:> ?)+", "\n", tex).strip(), kind in INLINE, found[0])


def as_mathml(equation: Equation) -> Markup:
    """TeX that cannot be read is shown as it was written."""
    plain = re.sub(r"\\.", "", equation.tex)
    if plain.count("{") != plain.count("}"):  # the converter would drop what is left open
        return Markup.escape(equation.source)
    tex = re.sub(r"(\\(?:begin|end))\{aligned\}", r"\1{align*}", equation.tex)  # it knows only the latter
    try:
        return _serialised(convert_to_element(tex, display="inline" if equation.is_inline else "block"))
    except Exception:  # the converter's errors share no narrower class
        return Markup.escape(equation.source)


def _serialised(element: Element) -> Markup:
    """The converter's own output leaves text unescaped, and passes on links and styles."""
    tag = element.tag if ELEMENT.fullmatch(element.tag) else "mrow"
    attributes = (Markup(' {0}="{1}"').format(*pair) for pair in element.items() if pair[0] in ATTRIBUTES)
    content = Markup().join([html.unescape(element.text or ""), *map(_serialised, element)])
    return Markup("<{0}{1}>{2}</{0}>").format(tag, Markup().join(attributes), content)
