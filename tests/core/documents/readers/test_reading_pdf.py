import io
import zlib

import pypdfium2
import pytest

from autoagents_studio.core.documents.gaps import reading_notes
from support.documents import pdf, read

FORM = b"/AcroForm<</Fields[]>>"


def page(*drawn, **entries):
    return read("a.pdf", pdf(zlib.compress("\n".join(drawn).encode()), **entries)).removeprefix("[a.pdf, p. 1]\n")


def text(x, y, words, size=10):
    return f"BT /F {size} Tf {x} {y} Td ({words}) Tj ET"


def cells(*rows):
    return [text(64 + 100 * x, 704 - 20 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell]


def boxes(rows, columns):
    return [f"{60 + 100 * x} {700 - 20 * y} 100 20 re S" for y in range(rows) for x in range(columns)]


def annotations(*entries):
    return b"/Annots[%s]" % b"".join(b"<</Type/Annot%s>>" % entry.encode() for entry in entries)


@pytest.mark.parametrize(
    ("drawn", "expected"),
    [
        ("(It was 45) Tj 4 Ts (1) Tj 0 Ts (, in all) Tj", "It was 45¹, in all"),
        ("(10) Tj /F 6 Tf 5 Ts (-12) Tj /F 10 Tf 0 Ts ( m) Tj", "10⁻¹² m"),
        ("(H) Tj /F 7 Tf -2 Ts (2) Tj /F 10 Tf 0 Ts (O on the 3) Tj /F 7 Tf 4 Ts (rd) Tj", "H₂O on the 3rd"),
        ("(Rate 12) Tj /F 7 Tf 4 Ts (a) Tj", "Rate 12^(a)"),
        ("(S) Tj /F 7 Tf (MALL 12) Tj /F 10 Tf (, level) Tj", "SMALL 12, level"),
    ],
)
def test_only_text_that_is_raised_or_lowered_is_written_so(drawn, expected):
    assert page(f"BT /F 10 Tf 60 700 Td {drawn} ET") == expected


@pytest.mark.parametrize("turn", ["1 0 0 1 0 0", "0 1 -1 0 750 0", "-1 0 0 -1 600 800", "0 -1 1 0 -200 700"])
def test_a_ruled_table_keeps_its_empty_cells_on_a_page_that_is_turned_any_way(turn):
    drawn = [f"{turn} cm", *boxes(3, 3), *cells(["Tree", "May", "June"], ["Oak", "", "7"], ["", "5", ""])]
    assert page(*drawn) == "| Tree | May | June |\n| --- | --- | --- |\n| Oak |  | 7 |\n|  | 5 |  |"


def test_a_table_without_lines_keeps_each_figure_under_its_heading():
    head, oak, last = page(*cells(["Tree", "May", "June"], ["Oak", "", "7"], ["", "5", ""])).splitlines()
    assert (oak.index("7"), last.index("5")) == pytest.approx((head.index("June"), head.index("May")), abs=1)


def test_a_figure_stays_in_its_row_beside_a_cell_of_several_lines():
    wrapped = [
        text(64, 684, "Silver"),
        text(64, 672, "birch"),
        text(264, 684, "7"),
        text(64, 650, "Oak"),
        text(164, 650, "5"),
    ]
    lines = page(*cells(["Tree", "May", "June"]), *wrapped).splitlines()
    assert [line.split() for line in lines[1:]] == [["Silver", "7"], ["birch"], ["Oak", "5"]]


def test_a_raised_figure_is_found_in_a_line_that_is_drawn_letter_by_letter():
    letters = " ".join(f"({letter}) Tj" for letter in "We counted 45")
    assert page(f"BT /F 10 Tf 60 700 Td {letters} /F 7 Tf 4 Ts (1) Tj /F 10 Tf 0 Ts {letters} ET").startswith(
        "We counted 45¹We"
    )


def test_rows_that_no_line_divides_stay_apart():
    frame = [*boxes(1, 2), "60 640 100 60 re S", "160 640 100 60 re S"]
    lines = page(*frame, *cells(["Item", "Paid"], ["Rent", "900"], ["Gas", "75"])).splitlines()
    assert [line.split() for line in lines] == [["Item", "Paid"], ["Rent", "900"], ["Gas", "75"]]


def test_two_columns_of_prose_are_read_one_after_the_other():
    drawn = [
        text(x, 700 - 12 * line, f"{side} {line}") for x, side in ((60, "left"), (320, "right")) for line in (0, 1)
    ]
    assert page(*drawn) == "left 0\nleft 1\nright 0\nright 1"


def test_a_line_through_text_strikes_it_out_and_one_below_it_does_not():
    drawn = [text(60, 700, "old"), "60 703 m 74 703 l S", text(60, 680, "paying"), "60 678.5 m 90 678.5 l S"]
    assert page(*drawn) == "(struck out: old)\npaying"


@pytest.mark.parametrize("form", [FORM, b""], ids=["listed", "left over from a merge"])
def test_each_value_of_a_form_follows_its_own_label(form):
    fields = annotations(
        "/Subtype/Widget/FT/Tx/T(b)/V(Leeds)/Rect[183 696 240 712]",
        "/Subtype/Widget/FT/Tx/T(a)/V(Ann)/Rect[91 696 148 712]",
        "/Subtype/Widget/FT/Btn/T(c)/V/Yes/AS/Yes/AP<</N<</Yes 3 0 R>>>>/Rect[60 658 70 668]",
        "/Subtype/Widget/FT/Btn/T(d)/V/Off/AS/Off/AP<</N<</Yes 3 0 R>>>>/Rect[160 658 170 668]",
    )
    drawn = [text(60, 700, "Name: __________  Town: __________"), text(75, 660, "Tea"), text(175, 660, "Coffee")]
    words = page(*drawn, page_entries=fields, catalog_entries=form).replace("_", "").split()
    assert words == ["Name:", "Ann", "Town:", "Leeds", "☒", "Tea", "☐", "Coffee"]


def test_a_field_with_no_label_beside_it_gives_its_name_and_a_list_its_choice():
    field = annotations(
        "/Subtype/Widget/FT/Ch/Ff 131072/T(size)/Opt[[(s)(Small)][(l)(Large)]]/V(l)/Rect[60 670 150 690]"
    )
    assert page(text(60, 700, "Order"), page_entries=field, catalog_entries=FORM) == "Order\nLarge (field: size)"


def test_a_comment_follows_the_line_that_it_is_on():
    note = annotations("/Subtype/Text/T(Mara)/Contents(Too low)/Rect[200 696 212 710]")
    lines = page(text(60, 700, "It costs 5."), text(60, 680, "Sign here."), page_entries=note).splitlines()
    assert lines == ["It costs 5.", "(comment by Mara: Too low)", "Sign here."]


def test_a_picture_is_marked_where_it_stands():
    photo = "q 90 0 0 60 60 620 cm BI /W 1 /H 1 /BPC 8 /CS /G ID 0 EI Q"
    assert page(photo, text(60, 700, "Above"), text(60, 600, "Below")) == "Above\n(not read: picture)\nBelow"


def test_a_file_inside_a_pdf_is_named():
    document, out = pypdfium2.PdfDocument(pdf("Invoice")), io.BytesIO()
    document.new_attachment("items.xml").set_data(b"<items/>")
    document.save(out)
    assert "(not read: file “items.xml”" in read("a.pdf", out.getvalue())


def test_scanned_pages_that_ocr_had_no_time_for_are_listed():
    (note,) = reading_notes("a.pdf", read("a.pdf", pdf("Text.", *[None] * 10)))
    assert note.startswith(
        "Not read: 10 pages (p. 2; p. 3; p. 4; p. 5; p. 6; p. 7; p. 8; p. 9; and 2 more). OCR ran out"
    )
