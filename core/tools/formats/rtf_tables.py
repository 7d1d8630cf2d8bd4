"""A table in RTF. Each row gives the right edges of its own cells, so columns are found by comparing rows."""

from bisect import bisect

from .notation import covered, table
from .rtf_tokens import Word

NEAR = 30
"""In twentieths of a point. Edges that are closer are the same one."""


class Table:
    def __init__(self) -> None:
        self.cells: list[str] = []
        """Of the row that is being read."""
        self._edges: list[tuple[int, str]] = []
        self._merge = ""
        self._rows: list[list[tuple[str, int, str]]] = []

    def take(self, word: Word) -> None:
        if word.name == "trowd":
            self._edges = []
        elif word.name in ("clmrg", "clvmrg"):
            self._merge = word.name
        elif word.name == "cellx":
            self._edges.append((word.number or 0, self._merge))
            self._merge = ""
        elif word.name == "row":
            last = self._edges[-1][0] if self._edges else 0
            edges = [*self._edges, *((last + 2 * NEAR * (at + 1), "") for at in range(len(self.cells)))]
            self._rows.append([(text, *edge) for text, edge in zip(self.cells, edges, strict=False)])
            self.cells = []

    def ended(self) -> str:
        """The rows so far, after which a new table may begin."""
        edges = sorted({edge for row in self._rows for _, edge, _ in row})
        columns = [edge for at, edge in enumerate(edges) if not at or edge - edges[at - 1] > NEAR]
        rows: list[list[str]] = []
        for row in self._rows:
            cells: list[str] = []
            for text, edge, merge in row:
                beside = cells[-1:] if merge == "clmrg" else rows[-1][len(cells) :] if merge and rows else []
                cells.append(covered(beside[0]) if beside else text.strip())
                cells += [covered(cells[-1])] * (bisect(columns, edge) - len(cells))
            rows.append(cells)
        self._rows = []
        return table(rows)
