"""Files as programs saved them are read as a person sees them."""

import json
import re
from importlib import import_module

import pytest

from autoagents_studio.core.documents.file_types import FILE_TYPES
from autoagents_studio.core.documents.reader_process import Reader
from support.documents import SAVED, needs_libreoffice, needs_ocr, read

CASES = json.loads((SAVED / "cases" / "expected.json").read_text(encoding="utf-8"))
SCANS = ("boiler-inspection.pdf", "ferry-sign.png")
ROOMS = """\
| Room | Floor | May | June |
| --- | --- | --- | --- |
| Kitchen with the larder and the back stairs behind it | Ground |  | 310 |
| Hall | Ground | 120 |  |
| All rooms | All rooms | 120 | 310 |"""
LEASE = f"""\
(header: Draft for review)
(footer: Valid until June)
# Lease of the café
The floor has 45 m² and holds 10⁶ tiles. CO₂ is measured in Łódź and Москва.
The rent is £950[^1] a month.
[^1]: Before tax.
(comment by Mara: Too high for this street.)
7. Payment
7.1 Rent is due monthly.
7.2 If it is late, the owner may:
(a) charge interest; and
(b) end the lease.
Notice is sixty days. Pets are (struck out: not) allowed.
(tracked change, deleted: thirty)
(tracked change, inserted: sixty)
8. Repairs
- Keys
{ROOMS}
The rate is EQUATION
(not read: picture)
See [the terms](https://example.org/terms).
(text box: Sign by Friday)"""


@pytest.fixture(scope="module")
def reader():
    with Reader() as shared:
        yield shared


def from_libreoffice(name):
    text = read(name, (SAVED / "libreoffice" / name).read_bytes())
    return "\n".join(filter(None, map(str.strip, text.replace(" “Site plan”", "").splitlines())))


@pytest.mark.parametrize("name", [pytest.param(name, marks=[needs_ocr] * (name in SCANS)) for name in CASES])
def test_a_document_gives_what_a_person_sees_in_it(reader, name):
    text, case = reader.text_of(name, (SAVED / "cases" / name).read_bytes()), CASES[name]
    assert [pattern for pattern in case["contains"] if not re.search(pattern, text)] == [], case["shows"]
    assert [pattern for pattern in case["lacks"] if re.search(pattern, text)] == [], case["shows"]


@pytest.mark.parametrize("name", ["catering-reply.eml", "piano-estimate.rtf", "rain-analysis.ipynb"])
@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\r\n"), ("utf-8-sig", "\n"), ("utf-16", "\r\n")])
def test_a_document_that_is_text_reads_the_same_however_it_is_saved(name, encoding, line_end):
    data = (SAVED / "cases" / name).read_bytes()
    assert read(name, line_end.join(data.decode().splitlines()).encode(encoding)) == read(name, data)


@pytest.mark.parametrize(
    ("name", "equation"),
    [("lease.docx", r"$r=\frac{C}{A}$"), ("lease.rtf", r"$r=\frac{C}{A}$"), ("lease.odt", "$r = {C} over {A}$")],
)
def test_a_text_reads_the_same_in_each_format(name, equation):
    assert from_libreoffice(name) == LEASE.replace("EQUATION", equation)


def test_its_pdf_keeps_raised_and_struck_text_and_the_cells_of_its_table():
    text = from_libreoffice("lease.pdf")
    assert "45 m² and holds 10⁶ tiles. CO₂ is measured in Łódź and Москва.\nThe rent is £950¹ a month." in text
    assert "Pets are (struck out: not) allowed." in text
    assert ROOMS in text
    assert "(not read: picture)\nSee the terms." in text


@pytest.mark.parametrize("name", ["costs.xlsx", "costs.xls", "costs.ods"])
def test_a_workbook_reads_the_same_in_each_format(name):
    # OpenDocument stores a figure as it is shown, with its thousands separated.
    text = re.sub(r'"(£\d),(.*?)"', r"\1\2", from_libreoffice(name)).replace("36:30:00", "36:30")
    assert text.splitlines() == [
        f"[{name}, Costs]",
        "Spring costs",
        "Item,Price,Margin (hidden column),Due,Load,Load",
        "Tiles per m² (comment by Mara: Ask again.),£1250.50,12.5%,2026-03-04,12.50 kg,36:30",
        "(hidden row) Gold taps,£900.00",
        "Refund,-£40.00,,,3.00 kg",
        "Total,£2110.50,#DIV/0!,TRUE",
        "(not read: picture)",
        f"[{name}, Old]",
        "(This sheet is hidden.)",
        "Slate,7,7",
    ]


def test_its_pdf_has_no_ruled_lines_and_keeps_each_figure_under_its_heading():
    head, tiles, refund = from_libreoffice("costs.pdf").splitlines()[3:6]
    assert tiles.split()[:4] == ["Tiles", "per", "m²", "£1,250.50"]
    assert abs(refund.index("3.00 kg") - head.index("Load")) < abs(refund.index("3.00 kg") - head.index("Due"))


def test_a_deck_gives_its_numbered_points_notes_and_hidden_slide():
    assert from_libreoffice("pitch.pptx") == (
        "[pitch.pptx, slide 1]\n# The new café\nIt has 45 m².\na) Sign\nb) Paint\n(not read: picture)\n"
        f"(speaker notes: Do not name the rent.)\n[pitch.pptx, slide 2]\n(This slide is hidden.)\n{ROOMS}"
    )


@needs_libreoffice
def test_files_from_before_2007_read_as_their_successors_do(reader):
    lease = reader.text_of("lease.doc", (SAVED / "libreoffice" / "lease.doc").read_bytes())
    for part in ("10⁶ tiles", "7.1 Rent is due monthly.", "(tracked change, deleted: thirty)", "[^1]: Before", ROOMS):
        assert part in lease
    deck = from_libreoffice("pitch-ppt.zip")
    assert deck.replace("pitch-ppt.zip, pitch.ppt", "pitch.pptx") == from_libreoffice("pitch.pptx")


def test_a_book_keeps_what_only_its_style_sheet_says():
    text = from_libreoffice("lease.epub")
    for part in ("45 m² and holds 10⁶ tiles. CO₂", "Pets are (struck out: not) allowed.", ROOMS):
        assert part in text


def test_outlooks_mail_gives_its_headers_body_and_files():
    text = read("quote.msg", (SAVED / "layouts" / "quote.msg").read_bytes())
    for part in (
        "sales@example.org",
        "Cc: Office <office@",
        "Subject: Quote for the café",
        "£18,400",
        "within 30 days",
    ):
        assert part in text


def test_every_file_type_has_its_reader():
    for reader in {kind.reader for kind in FILE_TYPES.values()} - {""}:
        assert callable(import_module(f"autoagents_studio.core.documents.readers.{reader}").read)
