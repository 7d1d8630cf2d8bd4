"""Lays out positioned pieces of text as lines, keeping the columns of tables aligned."""

from collections.abc import Iterable, Sequence
from statistics import median
from typing import NamedTuple

MAX_COLUMN = 240
MAX_ROWS = 200
MAX_CELL = 30


class Box(NamedTuple):
    """A rectangle. As in PDF, y grows upwards."""

    left: float
    bottom: float
    right: float
    top: float

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.bottom + self.top) / 2

    def is_level_with(self, other: "Box") -> bool:
        return min(self.top, other.top) - max(self.bottom, other.bottom) > min(self.height, other.height) * 0.3

    def overlaps_horizontally(self, other: "Box") -> bool:
        return min(self.right, other.right) > max(self.left, other.left)

    def overlaps(self, other: "Box") -> bool:
        return self.overlaps_horizontally(other) and min(self.top, other.top) > max(self.bottom, other.bottom)

    def contains(self, other: "Box") -> bool:
        x, y = other.centre
        return self.left <= x <= self.right and self.bottom <= y <= self.top

    def turned(self, quarters: int) -> "Box":
        """This box after the page is rotated anticlockwise by `quarters` quarter turns."""
        box = self
        for _ in range(quarters % 4):
            box = Box(-box.top, box.left, -box.bottom, box.right)
        return box


def bounding_box(boxes: Iterable[Box]) -> Box:
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return Box(min(lefts), min(bottoms), max(rights), max(tops))


class Piece(NamedTuple):
    """Adjacent words on one line, with their position."""

    text: str
    box: Box
    alone: bool = False
    """Whether it takes lines of its own, as a table does."""


def insert(pieces: list[Piece], new: Piece) -> None:
    """Inserts a piece in reading order: within its line, or else after the nearest line above it."""
    level = [] if new.alone else [at for at, piece in enumerate(pieces) if piece.box.is_level_with(new.box)]
    if before := [at for at in level if pieces[at].box.left <= new.box.left]:
        place = max(before, key=lambda at: pieces[at].box.left) + 1
    elif level:
        place = min(level, key=lambda at: pieces[at].box.left)
    else:
        above = [at for at, piece in enumerate(pieces) if piece.box.centre[1] >= new.box.centre[1]]
        place = min(above, key=lambda at: (pieces[at].box.bottom, -at), default=-1) + 1
        while 0 < place < len(pieces) and _continues(pieces[place - 1], pieces[place]):
            place += 1
    pieces.insert(place, new)


def rows_of(pieces: Sequence[Piece]) -> list[list[Piece]]:
    """Runs of pieces that go on along one line."""
    rows: list[list[Piece]] = []
    for piece in pieces:
        if rows and _continues(rows[-1][-1], piece):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return rows


def lines(pieces: Sequence[Piece]) -> str:
    """Joins pieces, which must be in reading order, into lines of text."""
    _complete_rows(rows := rows_of(pieces))
    cells = [piece for row in rows if row[1:] for piece in row]
    if not cells:
        return "\n".join(piece.text for piece in pieces)
    margin = min(piece.box.left for piece in cells)
    letter_width = max(median(piece.box.width / len(piece.text) for piece in cells), 1)
    written, in_table, above = [], False, pieces[0]
    for row in filter(None, rows):
        # A row with a single filled cell, or a cell's second line, must stay under its column too.
        in_table = bool(row[1:]) or (in_table and _is_close_below(row[0], above))
        written.append(_padded(row, margin, letter_width) if in_table else row[0].text)
        above = row[0]
    return "\n".join(written)


def _complete_rows(rows: list[list[Piece]]) -> None:
    """Moves cells that were drawn apart from their row, such as multi-line cells, into that row."""
    tabular = [bounding_box(piece.box for piece in row) for row in rows if row[1:]]
    if len(tabular) < 2 or len(rows) > MAX_ROWS:
        return
    for at, row in enumerate(rows):
        if not (neighbours := [extent for extent in tabular if _may_be_cells_of(row, extent)]):
            continue
        for earlier in rows[:at]:
            if _fit_together(earlier, row) and any(_may_be_cells_of(earlier, extent) for extent in neighbours):
                earlier[:] = sorted([*earlier, *row], key=lambda piece: piece.box.left)
                row.clear()
                break


def _may_be_cells_of(row: list[Piece], table_row: Box) -> bool:
    """Whether `row` may belong to a nearby table. Length rules out two-column prose, whose lines align too."""
    if not row or (len(row) == 1 and len(row[0].text) > MAX_CELL):
        return False
    return abs(row[0].box.bottom - table_row.bottom) < 5 * table_row.height and row[0].box.overlaps_horizontally(
        table_row
    )


def _fit_together(one: list[Piece], other: list[Piece]) -> bool:
    if not one or not one[0].box.is_level_with(other[0].box):
        return False
    return not any(a.alone or b.alone or a.box.overlaps_horizontally(b.box) for a in one for b in other)


def _continues(last: Piece, piece: Piece) -> bool:
    return not (last.alone or piece.alone) and piece.box.left > last.box.left and piece.box.is_level_with(last.box)


def _is_close_below(piece: Piece, above: Piece) -> bool:
    return not piece.alone and 0 < above.box.bottom - piece.box.bottom < 3 * piece.box.height


def _padded(row: list[Piece], margin: float, letter_width: float) -> str:
    line = ""
    for piece in row:
        column = min(round((piece.box.left - margin) / letter_width), MAX_COLUMN)
        line = (f"{line}  " if line else "").ljust(column) + piece.text
    return line
