"""A result as a PDF, set by typst in an empty folder, with the fonts of this computer."""

import unicodedata
from base64 import b64decode
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from ...errors import StudioError
from ...text.markdown import Marks
from .pandoc import MISSING, converted

LOOK = Path(__file__).with_name("look.typ")


def as_pdf(markdown: str, marks: Marks, title: str) -> bytes:
    try:
        import typst
    except ImportError:
        raise StudioError(MISSING) from None
    with TemporaryDirectory(prefix="autoagents-") as folder:
        names = {}
        for number, (path, address) in enumerate(marks.pictures.items()):
            kind, _, content = address.removeprefix("data:image/").partition(";base64,")
            names[path] = f"{number}.{kind}"
            Path(folder, names[path]).write_bytes(b64decode(content))
        source = Path(folder, "result.typ")
        source.write_bytes(LOOK.read_bytes() + converted(markdown, Marks(names, figures=marks.figures), "typst"))
        try:
            return bytes(
                typst.compile(str(source), root=folder, font_paths=[_own_fonts()], sys_inputs={"title": title})
            )
        except RuntimeError as error:
            raise StudioError(f"typst could not set the result: {error}. Export it as Word.") from None


def without_a_font(text: str) -> list[str]:
    """The characters that no font here has. typst leaves them out without a word."""
    wanted = {ord(letter) for letter in set(text) if not letter.isascii() and unicodedata.category(letter)[0] in "LNPS"}
    if wanted:
        from matplotlib.font_manager import findSystemFonts

        for file in (*findSystemFonts(_own_fonts()), *findSystemFonts()):
            if not (wanted := wanted - _characters(file)):
                break
    return sorted(map(chr, wanted))


def _own_fonts() -> str:
    """DejaVu comes with matplotlib, so a computer with no font of its own still has one for most alphabets."""
    import matplotlib

    return str(Path(matplotlib.get_data_path(), "fonts", "ttf"))


@cache
def _characters(font_file: str) -> frozenset[int]:
    from matplotlib.ft2font import FT2Font

    if "LastResort" not in font_file:  # it draws a box for any character
        with suppress(RuntimeError, OSError):
            return frozenset(FT2Font(font_file).get_charmap())
    return frozenset()
