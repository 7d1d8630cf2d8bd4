"""The sandbox's `sitecustomize`: logs opened attachments, and finds fonts for charts. This package is absent there."""

import os
import sys
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

NO_FONT = "The chart shows boxes, because no font on this computer has"


def note_opened(attachments: Path, log: Path) -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], str | os.PathLike):
            path = Path(os.path.realpath(arguments[0]))
            if path.is_relative_to(attachments):
                with log.open("a", encoding="utf-8") as file:
                    print(path.relative_to(attachments).as_posix(), file=file)

    sys.addaudithook(hook)


class ChartFonts:
    """An import hook. Matplotlib draws boxes for letters outside the chosen font, whatever others are installed."""

    def find_spec(self, name: str, path: Any, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != "matplotlib.text" or not (spec := PathFinder.find_spec(name, path)) or not spec.loader:
            return None
        execute = spec.loader.exec_module

        def execute_and_wrap(module: ModuleType) -> None:
            execute(module)
            for method in ("draw", "get_window_extent"):
                setattr(module.Text, method, _with_fonts(getattr(module.Text, method)))

        vars(spec.loader)["exec_module"] = execute_and_wrap
        return spec


def _with_fonts(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def wrapped(label: Any, *arguments: Any, **options: Any) -> Any:
        if not label.get_text().isascii():
            label.set_fontfamily(list(dict.fromkeys([*label.get_fontfamily(), *_families_for(label.get_text())])))
        return method(label, *arguments, **options)

    return wrapped


@cache
def _families_for(text: str) -> list[str]:
    from matplotlib.font_manager import fontManager

    wanted, families = {ord(letter) for letter in text if unicodedata.category(letter)[0] in "LMNPS"}, []
    for font in sorted(
        fontManager.ttflist, key=lambda one: (one.name != "DejaVu Sans", one.style != "normal", one.name)
    ):
        if wanted and wanted & characters_of(font.fname):
            families.append(font.name)
            wanted -= characters_of(font.fname)
    if wanted:
        print(f"{NO_FONT} {' '.join(map(chr, sorted(wanted)))}. Label it in another script, or install Noto fonts.")
    return families


@cache
def characters_of(font_file: str) -> frozenset[int]:
    from matplotlib.ft2font import FT2Font

    if "LastResort" not in font_file:  # it draws a box for any character
        with suppress(RuntimeError, OSError):
            return frozenset(FT2Font(font_file).get_charmap())
    return frozenset()


if __name__ == "sitecustomize":
    note_opened(Path(os.environ["ATTACHMENTS_FOLDER"]).resolve(), Path(os.environ["OPENED_LOG"]))
    sys.meta_path.insert(0, ChartFonts())
