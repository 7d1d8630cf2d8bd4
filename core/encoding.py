"""Which encoding a file's text is in."""

import codecs
import re

WESTERN = "Windows-1252"
JAPANESE_ESCAPE = b"\x1b$B"
CLEAR_LEAD = 2
FAINT = 0.015
# What other code pages turn into when they are read as the Western one: "Ìîñêâà", "z³oty" or "£ód".
NOT_WESTERN = re.compile(r"[À-ÿ]{4}|[^\x00-\x7f]{6}|\ufffd|[^\W\d][£¥¦§¨¬¯¶¸¹³¼½¾¿±][^\W\d]|[£¥¯][a-zà-ÿ]{2}")


def encoding_of(data: bytes) -> str:
    """chardet decides, but for two cases that it gets wrong: UTF-8 with a stray byte, and a few Western words."""
    if _is_utf8(data):
        return "utf-8-sig"
    # It takes a fifth of a second to import, and most files never need it.
    import chardet

    guesses = chardet.detect_all(
        data, ignore_threshold=True, max_bytes=len(data), encoding_era=chardet.EncodingEra.MODERN_WEB
    )
    best, confidence = guesses[0]["encoding"] or "utf-8", guesses[0]["confidence"]
    western = next((guess["confidence"] for guess in guesses if guess["encoding"] == WESTERN), None)
    if western is None or NOT_WESTERN.search(data.decode(WESTERN, "replace")):
        return best
    # Read in the wrong code page, the sign of £118 becomes a letter.
    is_price = re.search(r"(?<!\w)[^\W\x00-\x7f]\d", data.decode(best, "replace"))
    return best if confidence > max(CLEAR_LEAD * western, FAINT) and not is_price else WESTERN


def _is_utf8(data: bytes) -> bool:
    """Other encodings rarely make a valid sequence of UTF-8, so a few of those outweigh as many bad bytes."""
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or data.count(0) > len(data) // 10
    if is_wide or JAPANESE_ESCAPE in data:
        return False
    text = data.decode(errors="replace")
    bad = text.count("\ufffd") - data.count("\ufffd".encode())
    return len(text) - len(text.encode("ascii", "ignore")) >= 2 * bad
