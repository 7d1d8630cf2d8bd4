"""Opens the files that a step wrote, as the user would: extracts text, detects broken files, scales pictures."""

import io
import json
from collections.abc import Mapping
from dataclasses import dataclass

from ..errors import BadInput
from ..llm.messages import Picture
from ..text.strings import decode
from .file_types import CONVERTED, MARKED_FORMATS, PICTURE_FORMATS, PICTURES, suffix
from .gaps import GAP_MARK, OCR_MARK
from .reader_process import Reader
from .readers.formats import EMPTY, is_text
from .sections import sections

MAX_SIDE = 1568
MAX_PIXELS = 50_000_000
MAX_PNG_BYTES = 1_000_000


@dataclass(frozen=True)
class OpenedFile:
    text: str | None = None
    """None for a picture or another binary file."""
    fault: str = ""
    """Why the file is unusable, as a sentence. Empty if it is fine."""


def open_files(files: Mapping[str, bytes]) -> dict[str, OpenedFile]:
    with Reader() as reader:
        return {path: _opened(reader, path, data) for path, data in files.items()}


def strip_markers(path: str, text: str) -> str:
    """The text without the markers that a reader added (page citations, gaps, OCR)."""
    if suffix(path) in MARKED_FORMATS:
        text = "\n".join(line for section in sections(path, text) for line in section.lines)
    return GAP_MARK.sub("", text).replace(OCR_MARK, "") if suffix(path) in CONVERTED else text


def _opened(reader: Reader, path: str, data: bytes) -> OpenedFile:
    if not data.strip():
        return OpenedFile("", f"{path} is empty.")
    if suffix(path) in PICTURES:
        return OpenedFile(fault="" if scaled_down(data) else f"{path} does not open as a picture.")
    if suffix(path) not in CONVERTED:
        plain = decode(data) if is_text(data[:4096]) else None
        return OpenedFile(plain, _json_error(path, plain or "") if suffix(path) == ".json" else "")
    try:
        text = reader.text_of(path, data)
    except BadInput as error:
        return OpenedFile(fault=f"{path} does not open. {error}")
    return OpenedFile(text) if text.strip() not in ("", EMPTY[0][1]) else OpenedFile("", f"{path} is empty.")


def _json_error(path: str, text: str) -> str:
    try:
        json.loads(text)
    except (ValueError, RecursionError) as error:
        return f"{path} does not open as JSON. {error}."
    return ""


def scaled_down(data: bytes) -> Picture | None:
    """The picture in a size and format that any model, browser or converter accepts. None if broken or too large."""
    from PIL import Image, ImageOps

    try:
        image = Image.open(io.BytesIO(data), formats=PICTURE_FORMATS)
        if image.width * image.height > MAX_PIXELS:
            return None
        image.thumbnail((MAX_SIDE, MAX_SIDE))
        upright = ImageOps.exif_transpose(image).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    flat = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB")
    for format_ in ("png", "jpeg"):  # PNG keeps a chart's lines sharp, but makes a photo ten times as large
        flat.save(saved := io.BytesIO(), format_)
        if saved.tell() <= MAX_PNG_BYTES:
            break
    return Picture(media_type=f"image/{format_}", data=saved.getvalue())
