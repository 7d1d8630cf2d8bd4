"""Exports a result as a PDF. typst compiles it in an empty folder, with the locally installed fonts."""

import re
import unicodedata
from base64 import b64decode
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from ...errors import StudioError
from ...text.markdown import Marks
from .page_layout import Page, laid_out
from .pandoc import MISSING, parsed, raw, written

TEMPLATE = Path(__file__).with_name("look.typ")
PAGE = Page(width=464, turned_width=711, points=10.5)
"""As the template sets it."""
EQUATION = re.compile(r'\\.|(`+).*?\1|#link\(".*?"\)|\$(?:\\.|"(?:\\.|[^"\\])*"|[^$\\])+\$', re.S)
"""Escapes, code and addresses are matched only to be passed over."""
NEW_NAMES = {
    "sect": "inter",
    **{f"{name}.circle": f"{name}.o" for name in ("minus", "times", "dot", "eq", "dash", "div", "lt", "gt")},
    **{f"bracket.{side}.double": f"bracket.{side}.stroked" for side in "lr"},
}
OLD_NAME = re.compile(rf'"(?:\\.|[^"\\])*"|\b(?:{"|".join(map(re.escape, NEW_NAMES))})\b')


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
        source.write_bytes(TEMPLATE.read_bytes() + _typst(markdown, Marks(names, figures=marks.figures)))
        try:
            return bytes(
                typst.compile(str(source), root=folder, font_paths=[_bundled_fonts()], sys_inputs={"title": title})
            )
        except RuntimeError as error:
            raise StudioError(f"typst could not typeset the result: {error}. Export it as Word.") from None


def _typst(markdown: str, marks: Marks) -> bytes:
    tree, blocks = parsed(markdown, marks), []
    for is_turned, stretch in laid_out(tree["blocks"], PAGE):
        blocks += [raw("typst", f"#set page(flipped: {str(is_turned).lower()})"), *stretch]
    return EQUATION.sub(_for_this_typst, written(tree | {"blocks": blocks}, "typst").decode()).encode()


def _for_this_typst(found: re.Match[str]) -> str:
    """pandoc writes some symbols by names that typst has since changed."""
    return OLD_NAME.sub(lambda old: NEW_NAMES.get(old[0], old[0]), found[0]) if found[0][0] == "$" else found[0]


def missing_glyphs(text: str) -> list[str]:
    """The characters that no installed font covers. typst drops them silently."""
    wanted = {ord(letter) for letter in set(text) if not letter.isascii() and unicodedata.category(letter)[0] in "LNPS"}
    if wanted:
        from matplotlib.font_manager import findSystemFonts

        for file in (*findSystemFonts(_bundled_fonts()), *findSystemFonts()):
            if not (wanted := wanted - _characters(file)):
                break
    return sorted(map(chr, wanted))


def _bundled_fonts() -> str:
    """The folder of matplotlib's DejaVu fonts, which cover most alphabets even where no font is installed."""
    import matplotlib

    return str(Path(matplotlib.get_data_path(), "fonts", "ttf"))


@cache
def _characters(font_file: str) -> frozenset[int]:
    from matplotlib.ft2font import FT2Font

    if "LastResort" not in font_file:  # it draws a box for any character
        with suppress(RuntimeError, OSError):
            return frozenset(FT2Font(font_file).get_charmap())
    return frozenset()
