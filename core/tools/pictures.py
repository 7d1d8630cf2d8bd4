"""A picture file, in a size and a format that every model, browser and converter takes."""

import io

from ..llm.messages import Picture
from .sections import PICTURE_FORMATS

LONGEST_SIDE = 1568
MOST_PIXELS = 50_000_000
MOST_PNG_BYTES = 1_000_000


def scaled_down(data: bytes) -> Picture | None:
    """None if it is broken, or too large to unpack."""
    from PIL import Image, ImageOps

    try:
        given = Image.open(io.BytesIO(data), formats=PICTURE_FORMATS)
        if given.width * given.height > MOST_PIXELS:
            return None
        given.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        upright = ImageOps.exif_transpose(given).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    flat = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB")
    for format_ in ("png", "jpeg"):  # PNG keeps a chart's lines sharp, but makes a photo ten times as large
        flat.save(saved := io.BytesIO(), format_)
        if saved.tell() <= MOST_PNG_BYTES:
            break
    return Picture(media_type=f"image/{format_}", data=saved.getvalue())
