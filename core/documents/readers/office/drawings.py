"""Reads what Word, Excel and PowerPoint share: pictures, charts, diagrams, embedded objects, equations (as LaTeX)."""

from contextlib import suppress
from xml.etree.ElementTree import Element

from ...gaps import Gap, not_read
from ..text_marks import blocks, remark, table
from .number_formats import shown_number
from .package import Package, all_text, is_on, value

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


def graphic(package: Package, path: str, drawing: Element) -> str:
    """A drawing's text, or a "not read" marker. Empty for a plain shape. `path`: the part that contains it."""
    label = description(drawing)
    if (chart := drawing.find(".//chart")) is not None:
        return _chart(package.xml(package.target(path, chart.get("r:id"))), label)
    if (diagram := drawing.find(".//relIds")) is not None:
        points = package.xml(package.target(path, diagram.get("r:dm"))).iter("p")
        return remark("diagram", "; ".join(filter(None, map(all_text, points)))) or not_read(Gap.PICTURE, label)
    tags = {element.tag: element for element in drawing.iter()}
    for tag in ("OLEObject", "oleObj", "videoFile", "audioFile", "control", "contentPart"):
        if tag in tags:
            return not_read(Gap.OBJECT, label or tags[tag].get("ProgID") or tags[tag].get("progId", ""))
    return not_read(Gap.PICTURE, label) if tags.keys() & {"blip", "imagedata"} else ""


def description(drawing: Element) -> str:
    return value(drawing, ".//docPr", attribute="descr") or value(drawing, ".//cNvPr", attribute="descr")


def chart_title(chart: Element) -> str:
    return all_text(chart.find("chart/title")) or chart.findtext("chart/title//v", "")


def _chart(chart: Element, label: str) -> str:
    """The values cached in a chart, as one table for each set of categories."""
    groups: dict[tuple[tuple[int, str], ...], list[tuple[str, dict[int, str]]]] = {}
    for series in chart.iter("ser"):
        categories = _points(series, "cat") or _points(series, "xVal")
        for kind, suffix in (("val", ""), ("yVal", ""), ("bubbleSize", " (size)")):
            if figures := _points(series, kind):
                name = series.findtext("tx//v", "") + suffix
                groups.setdefault(tuple(categories.items()), []).append((name, figures))
    if not groups:
        return not_read(Gap.CHART, chart_title(chart) or label)
    axes = "; ".join(filter(None, map(all_text, chart.findall("chart/plotArea/*/title"))))
    tables = (_table(dict(categories), series) for categories, series in groups.items())
    return blocks([remark("chart", chart_title(chart) or label or "no title"), remark("axes", axes), *tables], "\n")


def _table(categories: dict[int, str], series: list[tuple[str, dict[int, str]]]) -> str:
    places = sorted({*categories, *(at for _, figures in series for at in figures)})
    rows = ([categories.get(at, str(at + 1)), *(figures.get(at, "") for _, figures in series)] for at in places)
    return table([["Category", *(name for name, _ in series)], *rows])


def _points(series: Element, kind: str) -> dict[int, str]:
    code = series.findtext(f"{kind}//formatCode")
    texts: dict[int, str] = {}
    # Categories may have levels, such as quarters within years, and the inner one comes first.
    for point in series.findall(f"{kind}//pt"):
        at, text = int(point.get("idx", 0)), point.findtext("v", "")
        with suppress(ValueError):
            text = shown_number(float(text), code) if code else text
        texts[at] = f"{text} {texts.get(at, '')}".strip()
    return texts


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
