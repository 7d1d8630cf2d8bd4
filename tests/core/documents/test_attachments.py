import datetime
import zlib

import pytest

from autoagents_studio.core.design.model import Attachment
from autoagents_studio.core.documents import attachments, reader_process
from autoagents_studio.core.documents.attachments import Upload, collect_uploads, extracted_text, ingest
from autoagents_studio.core.errors import BadInput
from support.documents import MemoryBlobs, docx, pdf, pptx, xlsx, zipped

PICTURE = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256))


def texts(files):
    blobs = MemoryBlobs()
    return {item.name: extracted_text(item, blobs) for item in ingest([Upload(*pair) for pair in files.items()], blobs)}


def tree(root, files):
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    return root


def test_each_format_is_read_with_its_pages_or_sections():
    assert texts(
        {
            "a.PDF": pdf("Café costs €3.", "", "Third page."),
            "b.docx": docx("# Budget", "Set max_cost to 5."),
            "c.pptx": pptx(("Plan", "Ship in May"), ("Risks", "None")),
            "d.xlsx": xlsx(Sales=[["Q3"], [], ["region", "units"], ["NA", 7], ["Rome, IT", None]], Empty=[]),
            "e.html": b"<title>T</title><script>x()</script><h2>Terms</h2><p>Net &amp; gross</p>",
            "f.py": b"def f():\r\n    pass\r\n",
        }
    ) == {
        "a.PDF": "[a.PDF, p. 1]\nCafé costs €3.\n\n[a.PDF, p. 3]\nThird page.",
        "b.docx": "# Budget\n\nSet max_cost to 5.",
        "c.pptx": "[c.pptx, slide 1]\n# Plan\nShip in May\n\n[c.pptx, slide 2]\n# Risks\nNone",
        "d.xlsx": '[d.xlsx, Sales]\nQ3\nregion,units\nNA,7\n"Rome, IT"',
        "e.html": "## Terms\n\nNet & gross",
        "f.py": "def f():\n    pass\n",
    }


def test_cells_read_as_the_spreadsheet_shows_them():
    row = [datetime.date(2024, 2, 1), (0.075, "0.0%"), (501, "00000"), 0.1 + 0.2, 0, "=C1*2"]
    assert texts({"a.xlsx": xlsx(S=[row])})["a.xlsx"] == "[a.xlsx, S]\n2024-02-01,7.5%,00501,0.3,0,=C1*2"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_is_the_same_in_any_encoding(encoding):
    text = "ville;coût\nOrléans;12 €\nBesançon;très élevé\nSète;à régler après la fête de Noël, déjà prévue\n"
    assert texts({"a.csv": text.replace("\n", "\r\n").encode(encoding)}) == {"a.csv": text}


def test_a_late_accent_is_not_missed():
    text = "plain words\n" * 10_000 + "café"
    assert texts({"a.txt": text.encode()}) == {"a.txt": text}


def test_a_stray_null_does_not_make_text_binary():
    rows = "city,cost,date\n" + "Rome,1200.5,2024-02-01\n" * 5
    assert texts({"a.csv": f"{rows}Orlé\0ans,7,\n".encode()}) == {"a.csv": f"{rows}Orléans,7,\n"}


def test_scanned_pages_among_others_are_named():
    assert "[a.pdf, p. 2]\n(not read: page; " in texts({"a.pdf": pdf("Text.", None)})["a.pdf"]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.pdf", pdf(None), "scanned"),
        ("a.pdf", pdf("Secret", locked=True), "locked with a password"),
        ("a.pdf", pdf("Cut")[:60], "broken"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + bytes(600), "locked with a password"),
        ("a.xlsx", b"a,b\n1,2\n", "broken, or is not a .xlsx file"),
        ("a.docx", zipped({"word/document.xml": b" " * 20_000_000}), "unpacks to far more than its size"),
        ("a.doc", b"\xd0\xcf\x11\xe0", "broken, or is not a .doc file"),
        ("a.png", PICTURE, "broken, or is not a .png file"),
        ("a.bin", PICTURE, "is not text"),
        ("a.odt", zipped({"META-INF/manifest.xml": "<encryption-data/>"}), "locked with a password"),
        ("a.rtf", rb"{\rtf1 Cut sh", "broken"),
        ("a.ipynb", b"{", "broken"),
        ("a.zip", zipped({"b.txt": b" " * 20_000_000}), "unpacks to far more than its size"),
        ("a.zip", zipped({f"{n}.zip": zipped({"b.txt": b"x" * 4_000_000}) for n in range(3)}), "unpacks to far more"),
        ("a.txt", b" \n", "contains no text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(name, data, cause):
    with pytest.raises(BadInput, match=f"'{name}' .*{cause}"):
        texts({name: data})


def test_a_pdf_that_swells_is_refused_under_the_cap_on_memory():
    packer = zlib.compressobj()
    first, again = (packer.compress(b" " * 2**20) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    with pytest.raises(BadInput, match="unpacks to far more than its size"):
        texts({"a.pdf": pdf("Fine.", first + again * 900)})


def test_a_reader_that_takes_too_long_is_stopped(monkeypatch):
    monkeypatch.setattr(reader_process, "MAX_SECONDS", 0)
    with pytest.raises(BadInput, match="not read within"):
        texts({"a.pdf": pdf("Text.")})


def test_an_upload_replaces_or_supplies_the_attachment_of_its_name():
    blobs = MemoryBlobs()
    before = [*ingest([Upload("kept.txt", b"kept")], blobs), Attachment(name="Brief.md")]
    after = ingest([Upload("brief.md", b"new"), Upload("aux/at 10:30?.txt", b"x")], blobs, before)
    assert [(item.name, extracted_text(item, blobs)) for item in after] == [
        ("kept.txt", "kept"),
        ("Brief.md", "new"),
        ("_aux/at 10_30_.txt", "x"),
    ]
    with pytest.raises(BadInput, match="Two different files"):
        texts({"a.txt": b"1", "A.txt": b"2"})


def test_limits_count_what_is_already_attached(monkeypatch):
    blobs = MemoryBlobs()
    with pytest.raises(BadInput, match="limit of 500 attachments"):
        ingest([Upload("a.txt", b"x")], blobs, [Attachment(name=f"{number}") for number in range(500)])
    monkeypatch.setattr(attachments, "MAX_TOTAL_BYTES", 10)
    existing = ingest([Upload("a.txt", b"123456")], blobs)
    with pytest.raises(BadInput, match="in all"):
        ingest([Upload("b.txt", b"123456")], blobs, existing)


@pytest.mark.parametrize(
    ("files", "size", "limit"),
    [(1, 50 * 2**20 + 1, "one attachment is 50 MB"), (11, 50 * 2**20, "is 500 MB"), (501, 1, "500 attachments")],
)
def test_limits_are_refused_before_any_file_is_read(tmp_path, monkeypatch, files, size, limit):
    for number in range(files):
        with (tmp_path / f"{number}.pdf").open("wb") as file:
            file.truncate(size)
    monkeypatch.setattr(type(tmp_path), "open", lambda *_, **__: pytest.fail("a file was read"))
    with pytest.raises(BadInput, match=limit):
        collect_uploads([tmp_path])


def test_a_folder_gives_its_documents_and_names_what_it_leaves_out(tmp_path):
    hidden = {".env": b"KEY=1", ".git/config": b"x", "~$a.docx": b"x", "node_modules/m.js": b"x"}
    root = tree(tmp_path / "docs", {"a.md": b"a", "pkg/__init__.py": b"", "logo.png": PICTURE, "e.txt": b"", **hidden})
    (root / "link.txt").symlink_to(tree(tmp_path, {"private.txt": b"x"}) / "private.txt")
    notes = []
    uploads = collect_uploads([root, root / "a.md"], notes.append)
    assert [item.name for item in ingest(uploads, MemoryBlobs())] == ["a.md", "pkg/__init__.py"]
    assert [note.rpartition("/")[2] for note in notes] == [
        "e.txt': it is empty.",
        "link.txt': it is a link that leads out of the folder.",
        "logo.png': it is not a document or text.",
    ]
    assert collect_uploads([root / ".env"]) == [Upload(".env", b"KEY=1")]


def test_files_of_one_name_are_told_apart_by_their_folders(tmp_path):
    tree(tmp_path, {"2023/r.txt": b"old", "2024/r.txt": b"new"})
    assert [upload.name for upload in collect_uploads([tmp_path / "2023", tmp_path / "2024/r.txt"])] == [
        "2023/r.txt",
        "2024/r.txt",
    ]


def test_a_missing_path_or_an_empty_folder_is_refused(tmp_path):
    with pytest.raises(BadInput, match="There is no file or folder"):
        collect_uploads([tmp_path / "gone"])
    with pytest.raises(BadInput, match="contains no document"):
        collect_uploads([tmp_path])


def test_no_file_is_stored_until_all_are_read(monkeypatch):
    monkeypatch.setattr(MemoryBlobs, "put", lambda *_: pytest.fail("a file was stored"))
    with pytest.raises(BadInput, match="contains no text"):
        texts({"a.md": b"Fine.", "b.md": b" "})
