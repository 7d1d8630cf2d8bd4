"""Validates paths in a step's folder: each must stay inside it, and be valid in a zip file and on Windows."""

import re
import unicodedata
from collections.abc import Iterable

from ..errors import BadInput
from ..text.strings import one_line

ATTACHMENTS = "attachments"
MAX_PATH_BYTES = 240

FORBIDDEN_CHARACTER = re.compile(r'[<>:"|?*\x00-\x1f\x7f\ud800-\udfff]')
WINDOWS_DEVICE_NAME = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|com[0-9¹²³]|lpt[0-9¹²³]) *(\..*)?", re.IGNORECASE)


def clean(path: str) -> str:
    """The normal form of a path: relative, with forward slashes."""
    normalized = unicodedata.normalize("NFC", path.strip()).replace("\\", "/")
    parts = [part for part in normalized.split("/") if part not in ("", ".")]
    named = f"The path {one_line(path)!r}"
    if re.match(r"/|~/|[A-Za-z]:", normalized) or ".." in parts:
        raise BadInput(f"{named} leaves the step's folder. Use a relative path, such as notes/plan.md.")
    if not parts:
        raise BadInput(f"{named} names no file. Use a path such as notes/plan.md.")
    if found := FORBIDDEN_CHARACTER.search(normalized):
        raise BadInput(f"{named} holds {found[0]!r}, which not every disk takes. Choose another name.")
    if len(normalized.encode()) > MAX_PATH_BYTES:
        raise BadInput(f"{named} is longer than {MAX_PATH_BYTES} bytes. Choose a shorter name.")
    for part in parts:
        if WINDOWS_DEVICE_NAME.fullmatch(part) or part.endswith((".", " ")):
            raise BadInput(f"{named} cannot be saved on Windows, because of {part!r}. Choose another name.")
    return "/".join(parts)


def writable(path: str) -> str:
    path = clean(path)
    if path.casefold().split("/")[0] == ATTACHMENTS:
        raise BadInput(f"'{path}' is among the attachments, which are read-only. Write to another path.")
    if ".git" in path.casefold().split("/"):
        raise BadInput(f"'{path}' is in a .git folder, whose files git would run. Write to another path.")
    return path


class PathSet:
    """A set of paths that can coexist on one disk, even a case-insensitive one."""

    def __init__(self, paths: Iterable[str] = ()) -> None:
        self._files: dict[str, str] = {}
        self._folders: set[str] = set()
        for path in paths:
            self.add(path)

    def add(self, path: str) -> None:
        self._files[path.casefold()] = path
        self._folders.update(_parents(path.casefold()))

    def clash(self, path: str) -> str:
        """Why `path` conflicts with a path in the set. Empty if it does not."""
        key = path.casefold()
        if self._files.get(key, path) != path:
            return f"'{path}' differs from '{self._files[key]}' only in letter case. Use that name, or another."
        if key in self._folders:
            return f"'{path}' is a folder. Name a file inside it."
        if parent := next((parent for parent in _parents(key) if parent in self._files), None):
            return f"'{self._files[parent]}' is a file, so it cannot hold '{path}'. Choose another path."
        return ""


def _parents(path: str) -> list[str]:
    return [path[: slash.start()] for slash in re.finditer("/", path)]
