"""Whether text of one colour can be seen on another."""

Colour = tuple[int, int, int]
"""Red, green and blue, from 0 to 255."""

WHITE, BLACK = (255, 255, 255), (0, 0, 0)
MIN_CONTRAST = 24
"""The least difference in any of the three that a reader notices. Light grey on white has twice as much."""
MIN_VISIBLE_POINTS = 2.5


def from_hex(digits: str) -> Colour | None:
    """None for anything but six hexadecimal digits, such as Word's `auto`."""
    try:
        red, green, blue = bytes.fromhex(digits)
    except ValueError:
        return None
    return red, green, blue


def blends_in(text: Colour | None, backdrop: Colour | None) -> bool:
    """False where either is unknown."""
    return bool(text and backdrop and max(abs(a - b) for a, b in zip(text, backdrop, strict=True)) < MIN_CONTRAST)
