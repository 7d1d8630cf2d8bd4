import pytest

from support.documents import pdf


def test_what_is_written_can_be_listed_and_read(folder):
    folder.attach("brief.txt", "Be brief.")
    assert folder.call("write_file", path=".\\src//app.py", content="print('é')\n").ok
    assert folder.call("list_files").text == "src/app.py\nattachments/brief.txt"
    assert folder.call("read_file", path="src/app.py").text == "print('é')\n"
    assert "Did you mean 'src/app.py'?" in folder.call("read_file", path="src/ap.py").text


@pytest.mark.parametrize(
    "path",
    [
        *("../x", "a/../../x", "/x", "C:\\x", "..\\x", "~/x", "", ".", "a\0b", "a:b", "what?", "nul", "d/COM1.txt"),
        *("end.", "a /b", "x" * 300, "attachments/a.txt", "Attachments", ".git/config", "report.pdf"),
        *("DOCS/a.md", "docs", "docs/a.md/b"),
    ],
)
def test_a_path_that_leaves_the_folder_or_suits_no_disk_is_refused(folder, path):
    folder.call("write_file", path="docs/a.md", content="kept")
    assert not folder.call("write_file", path=path, content="x").ok
    assert folder.contents() == {"docs/a.md": b"kept"}


def test_an_attachment_is_read_as_its_text_by_path_or_bare_name(folder):
    folder.attach("q3/Report.pdf", pdf("Sales rose."))
    for path in ("attachments/q3/Report.pdf", "q3/Report.pdf", "report.pdf"):
        outcome = folder.call("read_file", path=path)
        assert (outcome.text, outcome.sources) == ("[q3/Report.pdf, p. 1]\nSales rose.", ("[q3/Report.pdf, p. 1]",))


def test_a_bare_name_that_fits_two_attachments_is_not_guessed(folder):
    folder.attach("a/notes.md", "one")
    folder.attach("b/notes.md", "two")
    assert "a/notes.md, b/notes.md" in folder.call("read_file", path="notes.md").text


def test_a_long_file_comes_in_parts_that_count_only_their_own_lines_as_read(folder):
    folder.attach("log.txt", "".join(f"{number:099}\n" for number in range(1, 101)))
    first, second = folder.call("read_file", path="log.txt"), folder.call("read_file", path="log.txt", part="2")
    assert first.text.startswith("(Part 1 of 2. Read on with part=2.)")
    assert (first.sources, second.sources) == (("[log.txt, lines 1-60]",), ("[log.txt, lines 61-100]",))
    assert f"{61:099}" in second.text
    assert "has 2 parts" in folder.call("read_file", path="log.txt", part=3).text


def test_a_picture_is_not_passed_off_as_text(folder):
    folder.files = {"plot.png": folder.blobs.put(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))}
    assert "is not text" in folder.call("read_file", path="plot.png").text


def test_an_address_counts_as_read_in_an_attachment_but_not_in_an_agents_own_file(folder):
    folder.attach("given.txt", "https://site.test/a")
    folder.call("write_file", path="own.txt", content="https://site.test/a")
    assert folder.call("read_file", path="given.txt").sources == ("[given.txt, line 1]", "https://site.test/a")
    assert folder.call("read_file", path="own.txt").sources == ("[own.txt, line 1]",)


@pytest.mark.parametrize(
    ("old", "said"),
    [
        ("b = 3", "is not in"),
        ("x", "are the same"),
        ("", "is not in"),
        ("= 1", "more than once"),
        ("aa", "more than once"),
    ],
)
def test_an_edit_that_fits_no_place_or_several_changes_nothing(folder, old, said):
    folder.call("write_file", path="a.py", content="aaa = 1\nb = 1\n")
    assert said in folder.call("edit_file", path="a.py", old=old, new="x").text
    assert folder.contents() == {"a.py": b"aaa = 1\nb = 1\n"}


def test_editing_an_attachment_saves_a_changed_copy_with_its_line_ends(folder):
    folder.attach("a.py", "a = 1\r\nb = 1\r\n")
    assert folder.call("edit_file", path="attachments/a.py", old="1\nb", new="2\nc").ok
    assert folder.contents() == {"a.py": b"a = 2\r\nc = 1\r\n"}
