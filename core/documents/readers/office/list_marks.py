"""List numbering, which word processors compute rather than store, and the Symbol and Wingdings characters."""

from collections.abc import Sequence

ROMAN = dict(M=1000, CM=900, D=500, CD=400, C=100, XC=90, L=50, XL=40, X=10, IX=9, V=5, IV=4, I=1)  # noqa: C408
LEVELS = 10


def numeral(number: int, style: str) -> str:
    """Formats a list number. `style` is how 1 is written: "1", "01", "a", "A", "i", "I", or empty for no number."""
    if style in ("a", "A") and 0 < number < 1_000:
        return chr(ord(style) + (number - 1) % 26) * ((number - 1) // 26 + 1)
    if style in ("i", "I") and 0 < number < 4_000:
        letters = ""
        for sign, worth in ROMAN.items():
            times, number = divmod(number, worth)
            letters += sign * times
        return letters if style == "I" else letters.lower()
    return style and f"{number:0{2 if style == '01' else 1}}"


class Counter:
    """The current number at each level of one list."""

    def __init__(self) -> None:
        self.numbers: dict[int, int] = {}

    def advance(self, level: int, starts: Sequence[int], restart_at: int | None = None) -> list[int]:
        """The numbers of the next item, from the top level down to its own."""
        following = self.numbers.get(level, starts[level] - 1) + 1
        above = {upper: self.numbers.get(upper, starts[upper]) for upper in range(level)}
        self.numbers = above | {level: following if restart_at is None else restart_at}
        return list(self.numbers.values())


# Documents store Symbol and Wingdings characters under the codes of other letters.
SYMBOL = dict(zip(b"abgdezhqiklmnxoprstufcyw", "αβγδεζηθικλμνξοπρστυφχψω", strict=True))
SYMBOL |= dict(zip(b"GDQLXPSFYW", "ΓΔΘΛΞΠΣΦΨΩ", strict=True))
SYMBOL |= dict(zip(b"\xa3\xb3\xb1\xb4\xb8\xb9\xbb\xb0\xa5\xae\xb7\xd6\xd2\xd3\xd4", "≤≥±×÷≠≈°∞→•√®©™", strict=True))
SYMBOL |= {code: chr(code) for code in b" !#%&()*+,-./0123456789:;<=>?[]"}
WINGDINGS = dict(zip(b"\xfb\xfc\xfd\xfe\xa8\x6f\x71\x78\xe0\xe8\xa7", "✗✓☒☑☐☐☐☒→→▪", strict=True))
FONTS = {"Symbol": SYMBOL, "Wingdings": WINGDINGS}
PRIVATE = range(0xF000, 0xF100)


def symbol(font: str, code: int) -> str:
    if font in FONTS or code in PRIVATE:
        return FONTS.get(font, {}).get(code & 0xFF, "\N{REPLACEMENT CHARACTER}")
    return chr(code)
