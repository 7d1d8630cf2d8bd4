"""Text recognition with RapidOCR, whose models come inside its package. It is an optional extra."""

import math
import os
import time
from functools import cache
from statistics import mean, median
from typing import TYPE_CHECKING, Any, NamedTuple

from .layout import Box, Piece, bounding_box, lines
from .limits import Source, allow_max_memory

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_SIDE = 2_000
"""In pixels. The engine shrinks anything larger."""
MAX_ICON_SIDE = 64
MAX_THREADS = 4
CONFIDENT_SCORE = 0.9
LEGIBLE_SCORE = 0.5
NOT_INSTALLED = 'OCR is not installed. Run pip install ".[ocr]" in the app\'s folder, and attach the file again.'
OUT_OF_TIME = "OCR ran out of time. Attach what is left as a file of its own."
NOTHING_FOUND = "OCR found no text in it."
ILLEGIBLE = "(illegible)"


class OcrLine(NamedTuple):
    text: str
    corners: list[list[float]]
    """Clockwise from the top left, with y growing downwards."""
    score: float


def why_unavailable(source: Source) -> str:
    if time.monotonic() > source.allowance.ocr_until:
        return OUT_OF_TIME
    return "" if _engine() else NOT_INSTALLED


def text_in(picture: "Image") -> str:
    if max(picture.size) <= MAX_ICON_SIDE or min(picture.size) < max(picture.size) / 50:
        return ""
    picture = picture.convert("RGB")
    found = _recognised(picture)
    # A page may lie on its side or upside down.
    if sum(map(_is_vertical, found)) > len(found) / 2:
        found = _recognised(picture := picture.rotate(90, expand=True))
    if found and _mean_score(found) < CONFIDENT_SCORE:
        found = max(found, _recognised(picture.rotate(180)), key=_mean_score)
    return lines(_in_reading_order(found)) if _mean_score(found) > LEGIBLE_SCORE else ""


@cache
def _engine() -> Any:
    allow_max_memory()
    try:
        import onnxruntime
        from rapidocr import RapidOCR
    except ImportError:
        return None
    onnxruntime.disable_telemetry_events()
    threads = {"EngineConfig.onnxruntime.intra_op_num_threads": min(os.cpu_count() or 1, MAX_THREADS)}
    # By default the engine drops low-confidence lines, and sometimes flips a good one upside down.
    return RapidOCR(params={"Global.text_score": 0, "Global.use_cls": False, "Global.log_level": "error", **threads})


def _recognised(picture: "Image") -> list[OcrLine]:
    result = _engine()(picture)
    if not getattr(result, "txts", None):
        return []
    return [
        OcrLine(*line)
        for line in zip(result.txts, result.boxes.tolist(), result.scores, strict=True)
        if line[0].strip()
    ]


def _is_vertical(line: OcrLine) -> bool:
    return math.dist(line.corners[0], line.corners[3]) > 1.5 * math.dist(line.corners[0], line.corners[1])


def _mean_score(found: list[OcrLine]) -> float:
    return mean(line.score for line in found) if found else 0


def _in_reading_order(found: list[OcrLine]) -> list[Piece]:
    """Sorts the lines into reading order, after correcting the scan's skew."""
    longer = sorted((line.corners[:2] for line in found), key=lambda side: -math.dist(*side))[: len(found) // 2 + 1]
    slope = median((y1 - y0) / max(x1 - x0, 1) for (x0, y0), (x1, y1) in longer)
    pieces = []
    for line in found:
        box = bounding_box(Box(x + slope * y, slope * x - y, x + slope * y, slope * x - y) for x, y in line.corners)
        # The engine's boxes are generous, and those of neighbouring lines overlap.
        box = box._replace(bottom=box.bottom + box.height / 5, top=box.top - box.height / 5)
        pieces.append(Piece(line.text.strip() if line.score > LEGIBLE_SCORE else ILLEGIBLE, box))
    rows: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda piece: -piece.box.centre[1]):
        if rows and piece.box.is_level_with(rows[-1][0].box):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [piece for row in rows for piece in sorted(row, key=lambda piece: piece.box.left)]
