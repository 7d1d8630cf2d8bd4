"""Office's equations as LaTeX, which models and most people who write equations can read."""

from xml.etree.ElementTree import Element

from .package import is_on, value

# A name in a template stands for the child of that name.
TEMPLATES = {
    "f": r"\frac{{{num}}}{{{den}}}",
    "sSup": "{e}^{{{sup}}}",
    "sSub": "{e}_{{{sub}}}",
    "sSubSup": "{e}_{{{sub}}}^{{{sup}}}",
    "sPre": "{{}}_{{{sub}}}^{{{sup}}}{e}",
    "limLow": "{e}_{{{lim}}}",
    "limUpp": "{e}^{{{lim}}}",
    "func": "{fName} {e}",
    "bar": r"\overline{{{e}}}",
}
CHILDREN = ("e", "num", "den", "sub", "sup", "lim", "fName", "deg")


def equation(element: Element) -> str:
    return f"${text}$" if (text := _latex(element).strip()) else ""


def _latex(element: Element) -> str:
    if element.tag == "t":
        return element.text or ""
    if element.tag == "del":
        return ""
    if element.tag == "d":
        inside = value(element, "dPr/sepChr", "|").join(map(_latex, element.findall("e")))
        return value(element, "dPr/begChr", "(") + inside + value(element, "dPr/endChr", ")")
    if element.tag == "m":
        rows = (" & ".join(map(_latex, row.findall("e"))) for row in element.findall("mr"))
        return r"\begin{matrix}" + r" \\ ".join(rows) + r"\end{matrix}"
    if element.tag == "eqArr":
        return r" \\ ".join(map(_latex, element.findall("e")))
    if element.tag in (*TEMPLATES, "rad", "nary", "acc"):
        return _structure(element, {name: "".join(map(_latex, element.findall(name))) for name in CHILDREN})
    return "".join(map(_latex, element))


def _structure(element: Element, parts: dict[str, str]) -> str:
    if element.tag == "rad":
        degree = "" if is_on(element, "radPr/degHide") else parts["deg"]
        return rf"\sqrt{f'[{degree}]' if degree else ''}{{{parts['e']}}}"
    if element.tag == "nary":
        limits = "".join(f"{sign}{{{parts[name]}}}" for sign, name in (("_", "sub"), ("^", "sup")) if parts[name])
        return f"{value(element, 'naryPr/chr', '∫')}{limits} {parts['e']}"
    if element.tag == "acc":
        return parts["e"] + value(element, "accPr/chr", "\N{COMBINING CIRCUMFLEX ACCENT}")
    if value(element, "fPr/type") == "noBar":
        return rf"{{{parts['num']} \atop {parts['den']}}}"
    return TEMPLATES[element.tag].format_map(parts)
