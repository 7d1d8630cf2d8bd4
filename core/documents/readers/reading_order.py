"""Puts a page's pieces in reading order. The order of drawing stands, except where the geometry speaks against it."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from statistics import median

from ...text.words import is_right_to_left
from .layout import Box, Piece, bounding_box, rows_of

MIN_COLUMN_LINES = 3
MIN_LINE_LETTERS = 18
FULL_LINE = 0.7
"""The share of its column that a wrapped line fills, at the least."""
MAX_BLOCKS = 400


def in_reading_order(pieces: Sequence[Piece]) -> list[Piece]:
    blocks = list(_blocks(list(_by_column(rows_of(pieces)))))
    return list(chain.from_iterable(_top_down(blocks) if len(blocks) <= MAX_BLOCKS else blocks))


def _by_column(rows: Sequence[list[Piece]]) -> Iterator[Piece]:
    """Parts columns of prose that were drawn, or recognised, a line of each at a time."""
    start = 0
    while start < len(rows):
        for gutter in _gutters(rows[start:]):
            end = _end_of_columns(rows, start, gutter)
            sides = [
                [[one for one in row if (one.box.left > gutter) == is_right] for row in rows[start:end]]
                for is_right in (False, True)
            ]
            left, right = ([row for row in side if row] for side in sides)
            if _is_prose(left) and _is_prose([_first_column(row, right) for row in right]):
                is_reversed = is_right_to_left("".join(row[0].text for row in left))
                for side in (right, left) if is_reversed else (left, right):
                    yield from _by_column(side)
                start = end
                break
        else:
            yield from rows[start]
            start += 1


def _gutters(rows: Sequence[list[Piece]]) -> list[float]:
    """Places just left of each later piece in the first row, or in the next: columns need not share their baselines."""
    first, *rest = rows[:2]
    beside = [
        one
        for row in rest
        for one in row[:1]
        if one.box.left > first[-1].box.right and _is_near(first[-1].box, one.box)
    ]
    return [
        right.box.left - min((right.box.left - left.box.right) / 2, 2 * right.box.height)
        for left, right in pairwise([*first, *beside])
        if not (left.alone or right.alone)
    ]


def _end_of_columns(rows: Sequence[list[Piece]], start: int, gutter: float) -> int:
    """The first row that crosses the gutter, or that lies apart from the one before it."""
    for at in range(start + 1, len(rows)):
        crosses = any(one.box.left < gutter < one.box.right for one in rows[at])
        if crosses or not _is_near(rows[at - 1][0].box, rows[at][0].box):
            return at
    return len(rows)


def _first_column(row: list[Piece], rows: Sequence[list[Piece]]) -> list[Piece]:
    """Without what lies in a third column."""
    return row[:1] if row[0].box.left < min(one[0].box.right for one in rows) + row[0].box.height else []


def _is_prose(rows: Sequence[list[Piece]]) -> bool:
    """Whether lines fill their column and run on into the next, as cells of a table do not."""
    lines = [Piece(" ".join(one.text for one in row), bounding_box(one.box for one in row)) for row in rows if row]
    if len(lines) < MIN_COLUMN_LINES or 2 * sum(len(row) > 1 for row in rows) > len(lines):
        return False
    if (
        median(sum(map(str.isalpha, line.text)) * (1 if line.text.isascii() else 1.5) for line in lines)
        < MIN_LINE_LETTERS
    ):
        return False
    width = max(line.box.width for line in lines)
    run_on = [
        line.box.width > FULL_LINE * width and not (after.text[0].isupper() or after.text[0].isdigit())
        for line, after in pairwise(lines)
    ]
    return 2 * sum(run_on) >= len(run_on)


def _is_near(above: Box, below: Box) -> bool:
    height = min(above.height, below.height)
    return -height < above.top - below.top and above.bottom - below.top < 3 * height


def _blocks(pieces: Sequence[Piece]) -> Iterator[list[Piece]]:
    """Runs of pieces that were drawn one after the other, each beside or just below the last."""
    start = 0
    for at, (last, piece) in enumerate(pairwise(pieces), 1):
        if last.alone or piece.alone or not (_is_near(last.box, piece.box) or last.box.is_level_with(piece.box)):
            yield list(pieces[start:at])
            start = at
    if pieces:
        yield list(pieces[start:])


def _top_down(blocks: Sequence[list[Piece]]) -> Iterator[list[Piece]]:
    """A block comes before one that it lies above, unless that may be in another column."""
    boxes = [bounding_box(piece.box for piece in block) for block in blocks]
    has_neighbour = [any(box is not other and box.is_level_with(other) for other in boxes) for box in boxes]
    above = [
        {
            at
            for at, other in enumerate(boxes)
            if other.centre[1] > box.top
            and other.bottom > box.centre[1]
            and (other.overlaps_horizontally(box) or not (has_neighbour[at] and has_neighbour[number]))
        }
        for number, box in enumerate(boxes)
    ]
    ready = [number for number, waits_for in enumerate(above) if not waits_for]
    while ready:
        yield blocks[done := heapq.heappop(ready)]
        for number, waits_for in enumerate(above):
            if done in waits_for:
                waits_for.remove(done)
                if not waits_for:
                    heapq.heappush(ready, number)
