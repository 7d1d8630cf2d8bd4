"""How long an attached PDF takes to read, beside pypdfium2 alone, and how that grows with its pages.

    python -m benchmarks.reading

Times are CPU time. Ours include starting the reader's process, and pypdfium2's do not include its import. The two
take turns, and each figure is a median.
"""

import os
import random
import sys
import zlib
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

import pypdfium2

from autoagents_studio.core.documents.reader_process import Reader
from support.documents import pdf

from .markdown import machine, table

TURNS = 5
WORDS = "the supplier shall deliver goods within 30 days of each order and keep records for 2026 at its own cost"


def page(number, chance):
    """45 lines under a header, with a note mark. Every tenth page has a ruled table in place of its last ten."""
    words, has_table = WORDS.split(), number % 10 == 0
    drawn = [f"BT /F 8 Tf 60 760 Td (Supply agreement) Tj 440 0 Td (Page {number}) Tj ET BT /F 10 Tf 14 TL 60 730 Td"]
    for line in range(35 if has_table else 45):
        mark = "/F 7 Tf 4 Ts (1) Tj /F 10 Tf 0 Ts" if line == 20 else ""
        drawn.append(f"({' '.join(chance.choices(words, k=17))}) Tj {mark} T*")
    drawn.append("ET")
    for row in range(8 if has_table else 0):
        for column in range(4):
            x, y = 60 + 120 * column, 210 - 16 * row
            drawn.append(f"{x} {y} 120 16 re S BT /F 10 Tf {x + 4} {y + 4} Td ({chance.randrange(1000)}) Tj ET")
    return zlib.compress("\n".join(drawn).encode())


def document(pages):
    chance = random.Random(0)
    return pdf(*(page(number, chance) for number in range(1, pages + 1)))


def alone(data):
    with pypdfium2.PdfDocument(data) as opened:
        return "\n".join(page.get_textpage().get_text_range() for page in opened)


def ours(data):
    with Reader() as reader:
        return reader.text_of("agreement.pdf", data)


def cpu_seconds(read, data):
    before = sum(os.times()[:4])
    read(data)
    return sum(os.times()[:4]) - before


def measure(pages, turns=TURNS):
    data = document(pages)
    pairs = [(cpu_seconds(alone, data), cpu_seconds(ours, data)) for _ in range(turns)]
    return tuple(map(median, zip(*pairs, strict=True)))


def main():
    times = {pages: measure(pages) for pages in (100, 300, 1_000)}
    rows = (
        [f"{pages:,}", f"{theirs:.2f} s", f"{mine:.2f} s", f"{mine / theirs:.2f}", f"{mine / pages * 1000:.1f} ms"]
        for pages, (theirs, mine) in times.items()
    )
    print(f"{machine()}\n")
    print(table(["pages", "pypdfium2 alone", "as an attachment", "ratio", "a page"], rows))
    print(f"\nTen times the pages take {times[1_000][1] / times[100][1]:.1f} times as long.")


if __name__ == "__main__":
    main()
