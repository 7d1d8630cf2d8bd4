"""Characters of the fonts Symbol and Wingdings, which documents store as the codes of other letters."""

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
