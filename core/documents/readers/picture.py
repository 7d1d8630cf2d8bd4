"""Photos, scans and screenshots. One without text is accepted too, for a model that sees pictures."""

import io
from collections.abc import Iterator

from PIL import Image, ImageOps, ImageSequence

from ..file_types import PICTURE_FORMATS
from ..gaps import OCR_MARK, Gap, not_read
from . import ocr
from .limits import Source, UnpacksTooLarge, allow_max_memory
from .text_marks import Part, blocks


def read(source: Source) -> Iterator[Part]:
    allow_max_memory()
    try:
        picture = Image.open(io.BytesIO(source.data), formats=PICTURE_FORMATS)
    except Image.DecompressionBombError:
        raise UnpacksTooLarge(source.name) from None
    # A fax or a scanner saves many pages in one TIFF file. In the other formats, more frames are an animation.
    frames = ImageSequence.Iterator(picture) if picture.format == "TIFF" else [picture]
    yield "", blocks(_text(source, frame) for frame in frames)


def _text(source: Source, picture: Image.Image) -> str:
    picture.load()
    if reason := ocr.why_unavailable(source):
        return not_read(Gap.PICTURE, reason=reason)
    upright = ImageOps.exif_transpose(picture)
    upright.thumbnail((ocr.MAX_SIDE, ocr.MAX_SIDE))
    if upright.mode.startswith("I"):
        upright = upright.convert("I").point(lambda level: level / 256)
    colours = upright.convert("RGBA")
    found = ocr.text_in(Image.alpha_composite(Image.new("RGBA", colours.size, "white"), colours))
    return f"{OCR_MARK}\n{found}" if found else not_read(Gap.PICTURE, reason=ocr.NOTHING_FOUND)
