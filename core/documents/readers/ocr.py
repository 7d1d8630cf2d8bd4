"""Text recognition with RapidOCR, whose models come inside its package. It is an optional extra."""

import math
import os
import re
import time
from functools import cache
from statistics import mean, median
from typing import TYPE_CHECKING, Any, NamedTuple

from ..gaps import Gap, not_read
from .layout import Box, Piece, bounding_box, lines
from .limits import Source, allow_max_memory
from .reading_order import in_reading_order

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_SIDE = 2_000
"""In pixels. The engine shrinks anything larger."""
MAX_ICON_SIDE = 64
MAX_THREADS = 4
CONFIDENT_SCORE = 0.9
LEGIBLE_SCORE = 0.5
MIN_LINE_LETTERS, SPARSE_RATIO = 3, 1.3
NOT_INSTALLED = 'OCR is not installed. Run pip install ".[ocr]" in the app\'s folder, and attach the file again.'
OUT_OF_TIME = "OCR ran out of time. Attach what is left as a file of its own."
NOTHING_FOUND = "OCR found no text in it."
ILLEGIBLE = not_read(Gap.PASSAGE, reason="It is illegible, or in a script that OCR cannot read.")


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
        turned = _recognised(picture.rotate(180))
        found = turned if _sure_letters(turned) > _sure_letters(found) else found
    if not any(line.score > CONFIDENT_SCORE for line in found) and _mean_score(found) <= LEGIBLE_SCORE:
        return ""
    text = lines(in_reading_order(_line_by_line(found)))
    return re.sub(rf"({re.escape(ILLEGIBLE)})(\s+\1)+", r"\1", text)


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
    """Runs the engine's steps one by one, since its own result leaves out each line of which it read nothing."""
    engine = _engine()
    detected, _, read, _ = engine.run_ocr_steps(*engine.preprocess_img(engine.load_img(picture)))
    if not read.txts:
        return []
    found = [OcrLine(*line) for line in zip(read.txts, detected.boxes.tolist(), read.scores, strict=True)]
    # What is read of a line in another script is a few letters or digits, far too few for its length.
    return [
        line._replace(score=0)
        if _letters_across(line) > MIN_LINE_LETTERS + SPARSE_RATIO * len(line.text.strip())
        else line
        for line in found
        if line.text.strip() or _letters_across(line) > MIN_LINE_LETTERS
    ]


def _letters_across(line: OcrLine) -> float:
    """How many square letters the line has room for."""
    return math.dist(*line.corners[:2]) / max(math.dist(line.corners[0], line.corners[3]), 1)


def _is_vertical(line: OcrLine) -> bool:
    return math.dist(line.corners[0], line.corners[3]) > 1.5 * math.dist(line.corners[0], line.corners[1])


def _sure_letters(found: list[OcrLine]) -> float:
    return sum(len(line.text) * line.score**4 for line in found)


def _mean_score(found: list[OcrLine]) -> float:
    return mean(line.score for line in found) if found else 0


def _line_by_line(found: list[OcrLine]) -> list[Piece]:
    """Sorts the lines from the top and from the left, after correcting the scan's skew."""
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
