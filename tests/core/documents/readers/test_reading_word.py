import pytest

from support.documents import read, zipped

SPACES = 'xmlns="urn:w" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"'
LEVELS = """
<lvl ilvl="0"><start val="1"/><numFmt val="upperRoman"/><lvlText val="Article %1"/></lvl>
<lvl ilvl="1"><start val="1"/><numFmt val="decimalZero"/><pStyle val="Clause"/><lvlText val="%1.%2"/></lvl>
<lvl ilvl="2"><start val="1"/><numFmt val="lowerLetter"/><isLgl/><lvlText val="%1.%2.%3"/></lvl>"""
NUMBERING = f"""
<abstractNum abstractNumId="0">{LEVELS}</abstractNum><num numId="1"><abstractNumId val="0"/></num>
<num numId="2"><abstractNumId val="0"/><lvlOverride ilvl="0"><startOverride val="9"/></lvlOverride></num>"""
STYLES = """
<style styleId="Clause"><pPr><numPr><numId val="1"/></numPr></pPr></style>
<style styleId="Boxed"><basedOn val="Clause"/><pPr><numPr><ilvl val="1"/></numPr></pPr></style>
<style styleId="berschrift2"><name val="heading 2"/></style>
<style styleId="Mark"><rPr><vertAlign val="superscript"/></rPr></style>"""


def word(body):
    parts = {"document": f"<body>{body}</body>", "styles": STYLES, "numbering": NUMBERING}
    files = {f"word/{name}.xml": f"<{name} {SPACES}>{content}</{name}>" for name, content in parts.items()}
    relations = "".join(f'<Relationship Id="{name}" Type="a/{name}" Target="{name}.xml"/>' for name in parts)
    files["word/_rels/document.xml.rels"] = f"<Relationships>{relations}</Relationships>"
    return [line.strip() for line in read("a.docx", zipped(files)).splitlines() if line]


def run(text, settings=""):
    return f"<r><rPr>{settings}</rPr><t>{text}</t></r>"


def item(list_id, level):
    return f'<p><pPr><numPr><ilvl val="{level}"/><numId val="{list_id}"/></numPr></pPr>{run("x")}</p>'


def styled(style):
    return f'<p><pPr><pStyle val="{style}"/></pPr>{run("x")}</p>'


def test_clauses_are_numbered_through_styles_restarts_and_the_legal_form():
    body = (
        item(1, 0) + styled("Clause") + styled("Boxed") + item(1, 2) + item(0, 0) + item(2, 0) + item(2, 0) + item(2, 1)
    )
    assert word(body) == ["Article I x", "I.01 x", "I.02 x", "1.2.1 x", "x", "Article IX x", "Article X x", "X.01 x"]


def test_a_heading_is_known_in_any_language():
    assert word(styled("berschrift2")) == ["## x"]


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        (run("45") + run("1", '<rStyle val="Mark"/>') + run("2", '<position val="6"/>'), "45¹²"),
        (run("a ") + run("secret", "<vanish/>") + run(" b", '<strike val="0"/>'), "a (hidden text: secret) b"),
        ('<r><sym font="Symbol" char="F0A3"/><t>5</t><noBreakHyphen/><t>6</t></r>', "≤5-6"),
        (f"<sdt><sdtPr><alias/></sdtPr><sdtContent>{run('Ann')}</sdtContent></sdt>", "Ann"),
        ("<r><fldChar><ffData><checkBox><checked/></checkBox></ffData></fldChar><instrText>BOX</instrText></r>", "☒"),
        (
            '<r><object><imagedata/><OLEObject ProgID="Excel.Sheet"/></object></r>',
            "(not read: embedded object “Excel.Sheet”)",
        ),
    ],
)
def test_a_run_reads_as_it_looks(runs, expected):
    assert word(f"<p>{runs}</p>") == [expected]


@pytest.mark.parametrize(
    ("math", "expected"),
    [
        (f"<rad><deg>{run(3)}</deg><e>{run('x')}</e></rad>", r"\sqrt[3]{x}"),
        (f"<sSup><e><d><e>{run('a+b')}</e></d></e><sup>{run(2)}</sup></sSup>", "(a+b)^{2}"),
        (f'<nary><naryPr><chr val="∑"/></naryPr><sub>{run("i")}</sub><sup/><e>{run("x")}</e></nary>', "∑_{i} x"),
        (
            f"<m><mr><e>{run(1)}</e><e>{run(2)}</e></mr><mr><e>{run(3)}</e></mr></m>",
            r"\begin{matrix}1 & 2 \\ 3\end{matrix}",
        ),
    ],
)
def test_an_equation_is_written_as_latex(math, expected):
    assert word(f"<p><oMath>{math}</oMath></p>") == [f"${expected}$"]


def test_a_merged_figure_is_given_once_so_that_sums_hold():
    def row(label, merge, figure):
        return f"<tr><tc><p>{run(label)}</p></tc><tc><tcPr>{merge}</tcPr><p>{run(figure)}</p></tc></tr>"

    rows = row("a|b", '<vMerge val="restart"/>', "£1,200") + row("c", "<vMerge/>", "")
    assert word(f"<tbl>{rows}</tbl>") == [r"| a\|b | £1,200 |", "| --- | --- |", "| c | (merged) |"]


@pytest.mark.parametrize(
    ("rtf", "expected"),
    [
        (rb"{\fonttbl{\f1\fcharset204 Arial;}}\f1 \'e4\'e0", "да"),
        (rb"\u8364?5 \uc2\u-10179??\u-8704?? \{x\}", "€5 😀 {x}"),
        (rb"a{\*\unknown b}{\pict\bin3 }}}}c", "a(not read: picture)c"),
        (rb"10\super 6\nosupersub  cells", "10⁶ cells"),
    ],
)
def test_rich_text_is_decoded_by_its_fonts_and_escapes(rtf, expected):
    assert read("a.rtf", rb"{\rtf1\ansi " + rtf + b"}") == expected


def test_a_link_keeps_its_anchor():
    links = '<Relationship Id="a" Type="a/hyperlink" Target="https://example.org/terms" TargetMode="External"/>'
    body = (
        f'<document {SPACES}><body><p><hyperlink r:id="a" anchor="fees">{run("fees")}</hyperlink></p></body></document>'
    )
    files = {"word/document.xml": body, "word/_rels/document.xml.rels": f"<Relationships>{links}</Relationships>"}
    assert read("a.docx", zipped(files)).strip() == "[fees](https://example.org/terms#fees)"
