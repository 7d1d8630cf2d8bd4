import io
import math
import sys

import pytest

from autoagents_studio.core.documents.attachments import Upload, collect_uploads, extracted_text, ingest
from autoagents_studio.core.documents.gaps import OCR_MARK, reading_notes
from autoagents_studio.core.documents.reader_process import Reader
from autoagents_studio.core.documents.readers import ocr
from autoagents_studio.core.documents.readers.formats import text_of
from autoagents_studio.core.documents.readers.limits import Allowance, Source
from autoagents_studio.core.errors import BadInput
from support.documents import MemoryBlobs, needs_ocr, pdf, picture


@pytest.fixture(scope="module")
def reader():
    with Reader() as shared:
        yield shared


@pytest.fixture
def read_without_ocr(monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    monkeypatch.setattr(ocr, "_engine", ocr._engine.__wrapped__)
    return lambda name, data: text_of(Source(name, data, Allowance(0, math.inf)))


@needs_ocr
@pytest.mark.parametrize("angle", [4, 90, 180])
def test_a_photo_that_is_askew_or_turned_is_read_in_order_and_marked_as_ocr(reader, angle):
    lines = ["The pool in Leeds opens at nine", "and a ticket costs $35"]
    assert reader.text_of("a.jpg", picture(*lines, angle=angle, kind="JPEG")).splitlines() == [OCR_MARK, *lines]


@needs_ocr
def test_a_scanned_table_keeps_each_figure_under_its_heading(reader):
    text = reader.text_of("a.png", picture("Tree\tMay\tJune", "Larch\t141\t163", "Hazel\t\t236"))
    _, head, _, hazel = text.splitlines()
    assert abs(hazel.index("236") - head.index("June")) <= 1
    assert reading_notes("a.png", text) == ["Read by OCR. Check its figures and names."]


def test_a_picture_without_text_is_attached_with_its_bytes_also_from_a_folder(tmp_path):
    (tmp_path / "icon.png").write_bytes(data := picture(size=(32, 32)))
    (item,) = ingest(collect_uploads([tmp_path]), blobs := MemoryBlobs())
    assert blobs.get(item.original) == data
    assert extracted_text(item, blobs).startswith("(not read: picture")


def test_without_ocr_the_app_says_what_to_install(read_without_ocr):
    assert 'pip install ".[ocr]"' in reading_notes("a.png", read_without_ocr("a.png", picture("Text")))[0]
    assert 'pip install ".[ocr]"' in reading_notes("a.pdf", read_without_ocr("a.pdf", pdf("Text.", None)))[0]
    with pytest.raises(BadInput, match=r"probably scanned.*pip install"):
        read_without_ocr("a.pdf", pdf(None))


def test_a_picture_of_too_many_pixels_is_refused():
    from PIL import Image

    Image.new("1", (14_000, 14_000)).save(out := io.BytesIO(), "PNG")
    with pytest.raises(BadInput, match="unpacks to far more"):
        ingest([Upload("a.png", out.getvalue())], MemoryBlobs())
