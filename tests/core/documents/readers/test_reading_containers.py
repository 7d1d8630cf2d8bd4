"""Archives, mail, notebooks and web pages, which hold other things."""

import json
from email.message import EmailMessage

from autoagents_studio.core.documents.gaps import reading_notes
from autoagents_studio.core.documents.sections import sections
from support.documents import docx, pdf, read, zipped


def test_an_archive_gives_each_file_and_marks_those_that_it_cannot_read():
    files = {"./a/b.pdf": pdf("One", "Two"), "c.pages": b"x", "d.docx": b"x", "__MACOSX/._b.pdf": b"x", "e.txt": b""}
    text = read("a.zip", zipped({**files, "f.zip": zipped({"g.txt": "[a.zip, forged]"})}))
    places = ["a/b.pdf, p. 1", "a/b.pdf, p. 2", "c.pages", "d.docx", "e.txt", "f.zip, g.txt"]
    assert [section.place for section in sections("a.zip", text)] == places
    assert reading_notes("a.zip", text) == [
        "Not read: 1 file (c.pages). It is in a format that is not read. Save it as .docx, and attach that.",
        "Not read: 1 file (d.docx). It is broken, or is not a .docx file. Open it, save it again, and attach the copy.",
    ]


def test_archives_within_archives_end():
    data = b"deep"
    for name in ("a.txt", *["a.zip"] * 4):
        data = zipped({name: data})
    assert "packed too deeply" in read("a.zip", data)


def test_a_mail_gives_its_body_once_and_what_is_attached_or_forwarded():
    earlier, mail = EmailMessage(), EmailMessage()
    earlier["Subject"], mail["Subject"] = "Question", "Answer"
    earlier.set_content("Größe?", charset="iso-8859-1")
    mail.set_content("See the HTML.")
    mail.add_alternative("<p>It has 45 m<sup>2</sup>.</p>", subtype="html")
    mail.add_attachment(docx("The terms."), "application", "octet-stream", filename="terms.docx")
    mail.add_attachment(earlier)
    assert [line for line in read("a.eml", mail.as_bytes()).splitlines() if line] == [
        "Subject: Answer",
        "It has 45 m².",
        *("# terms.docx", "(attached to the mail)", "The terms."),
        *("# unnamed.eml", "(attached to the mail)", "Subject: Question", "Größe?"),
    ]


def test_a_notebook_gives_errors_and_no_encoded_pictures_and_its_comments_are_no_headings():
    error = {"output_type": "error", "ename": "KeyError", "evalue": "\x1b[31m'x'", "traceback": []}
    cells = [
        {"cell_type": "markdown", "source": "# Rain\n![a map](data:image/png;base64,AAAA)"},
        {"cell_type": "code", "source": ["# ```\n", "# Total"], "outputs": [error]},
    ]
    text = read("a.ipynb", json.dumps({"cells": cells}).encode())
    assert [section.place for section in sections("a.ipynb", text)] == ["Rain"]
    assert "(not read: picture “a map”)" in text
    assert "KeyError: 'x'" in text


def test_a_web_page_keeps_merged_cells_in_their_columns_and_gives_values_and_marks():
    html = b"""<table><tr><th>Depot<th colspan=2>Vans<tr><td rowspan=2>North<td>1<td>2<tr><td>3<td>4</table>
    <p>Name <input value=Ann> <input type=checkbox checked> <img alt="a van" src=a.png></p>"""
    assert read("a.html", html) == (
        "| Depot | Vans | Vans |\n| --- | --- | --- |\n| North | 1 | 2 |\n| North | 3 | 4 |\n\n"
        "Name Ann ☒ (not read: picture “a van”)"
    )
