"""Turns the user's files into attachments: checks the limits, and stores each original with its extracted text."""

import logging
import os
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Protocol

from ..design.model import MAX_ATTACHMENTS, Attachment
from ..disk import expanded
from ..errors import BadInput
from ..text.strings import fold
from ..text.tokens import tokens
from ..warnings import encoding_warnings
from .file_types import BINARY, CONVERTED, PICTURES, SAVE_AS, suffix
from .gaps import reading_notes
from .paths import FORBIDDEN_CHARACTER, WINDOWS_DEVICE_NAME, PathSet, clean
from .reader_process import Reader
from .readers.formats import is_clutter, is_text, plain_text

MAX_FILE_BYTES = 50 * 2**20
MAX_TOTAL_BYTES = 500 * 2**20

log = logging.getLogger(__name__)


class Blobs(Protocol):
    """A content-addressed store."""

    def put(self, data: bytes) -> str: ...

    def hold(self, data: bytes) -> str:
        """Stores the data temporarily, for this process only."""

    def get(self, blob: str) -> bytes: ...

    def __hash__(self) -> int: ...


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes


def collect_uploads(paths: Iterable[Path], left_out: Callable[[str], object] = log.warning) -> list[Upload]:
    """Reads files and folders as uploads. A file in a folder is named by its path relative to that folder.

    Hidden files in a folder are skipped silently. For any other skipped file, `left_out` is called with the reason.
    """
    found: dict[Path, tuple[str, Path]] = {}
    try:
        for given in paths:
            for name, path in _entries(expanded(given), left_out):
                found.setdefault(path.resolve(), (name, path))
                _refuse_too_many(len(found))
        refuse_oversize([(name, path.stat().st_size) for name, path in found.values()])
        uses = Counter(fold(name) for name, _ in found.values())
        return [
            Upload(name if uses[fold(name)] == 1 else _with_its_folder(name, path), path.read_bytes())
            for name, path in found.values()
        ]
    except OSError as error:
        raise BadInput(
            f"'{error.filename}' cannot be read: {error.strerror}. Check the path and its permissions."
        ) from None


def input_files(named: Iterable[str | os.PathLike[str] | None], attached: Iterable[Path]) -> tuple[str, ...]:
    """The absolute paths of the `named` files, and of those that `collect_uploads` reads from `attached`."""
    found = (path for given in attached for _, path in _entries(expanded(given), lambda _: None))
    return tuple(str(path.resolve()) for path in (*map(Path, filter(None, named)), *found) if path.is_file())


def ingest(uploads: Iterable[Upload], blobs: Blobs, existing: Sequence[Attachment] = ()) -> list[Attachment]:
    """Stores the uploads and returns them merged into `existing`. An upload replaces an attachment of its name."""
    merged = {fold(item.name): item for item in existing}
    fresh: dict[str, Upload] = {}
    for upload in uploads:
        name = _safe_name(upload.name)
        # Steps refer to an attachment by name, so one that is replaced keeps its spelling.
        name = _safe_name(merged[fold(name)].name) if fold(name) in merged else name
        if fresh.setdefault(fold(name), Upload(name, upload.data)).data != upload.data:
            raise BadInput(f"Two different files are called '{name}'. Rename one of them.")
    kept = [item for key, item in merged.items() if key not in fresh]
    _refuse_too_many(len(kept) + len(fresh))
    sizes = [(upload.name, len(upload.data)) for upload in fresh.values()]
    refuse_oversize(sizes)
    if len(kept) * MAX_FILE_BYTES + sum(size for _, size in sizes) > MAX_TOTAL_BYTES:
        refuse_oversize([*sizes, *((item.name, len(blobs.get(item.original))) for item in kept if item.original)])

    paths, texts = PathSet(item.name for item in kept), {}
    with Reader() as reader:
        for key, upload in fresh.items():
            if clash := paths.clash(upload.name):
                raise BadInput(clash)
            paths.add(upload.name)
            text = reader.text_of(upload.name, upload.data) if upload.data else ""
            if not text.strip() and not _is_package_marker(upload.name):
                raise BadInput(f"'{upload.name}' contains no text. Check that it was saved, or leave it out.")
            texts[key] = text.encode()
    for key, upload in fresh.items():  # stored last, so that one refused file leaves nothing stored
        file = {"name": upload.name, "original": blobs.put(upload.data), "text": blobs.put(texts[key])}
        merged[key] = merged[key].but(**file) if key in merged else Attachment.model_validate(file)
    return list(merged.values())


def extracted_text(attachment: Attachment, blobs: Blobs) -> str:
    """The extracted text, as agents see it. Empty if the file has not been supplied yet."""
    return blobs.get(attachment.text).decode() if attachment.text else ""


def refuse_oversize(sizes: Sequence[tuple[str, int]]) -> None:
    _refuse_too_many(len(sizes))
    for name, size in sizes:
        if size > MAX_FILE_BYTES:
            raise BadInput(
                f"'{name}' has {_megabytes(size)}, and the limit for one attachment is {_megabytes(MAX_FILE_BYTES)}. "
                "Split it, or attach only the part that matters."
            )
    if (total := sum(size for _, size in sizes)) > MAX_TOTAL_BYTES:
        raise BadInput(
            f"The attachments have {_megabytes(total)} in all, and the limit is {_megabytes(MAX_TOTAL_BYTES)}. "
            "Leave some out."
        )


def _refuse_too_many(number: int) -> None:
    if number > MAX_ATTACHMENTS:
        raise BadInput(f"There are more files than the limit of {MAX_ATTACHMENTS} attachments. Attach fewer.")


def _megabytes(size: int) -> str:
    return f"{-(-size // 2**20):,} MB"


def _safe_name(given: str) -> str:
    """Replaces whatever a file system would reject, since the user cannot always rename the file."""
    parts = unicodedata.normalize("NFC", FORBIDDEN_CHARACTER.sub("_", given)).replace("\\", "/").split("/")
    parts = [part.strip().rstrip(". ") for part in parts]
    return clean("/".join(f"_{part}" if WINDOWS_DEVICE_NAME.fullmatch(part) else part for part in parts if part))


def _with_its_folder(name: str, path: Path) -> str:
    return "/".join(path.absolute().parts[1:][-name.count("/") - 2 :])


def _is_package_marker(name: str) -> bool:
    return name.rpartition("/")[2] == "__init__.py"


def _entries(given: Path, left_out: Callable[[str], object]) -> Iterator[tuple[str, Path]]:
    if given.is_file():
        yield given.name, given
        return
    if not given.is_dir():
        raise BadInput(f"There is no file or folder '{given}'. Check the path.")
    empty = True
    for path in _walk(given):
        if reason := _reason_to_skip(path, given):
            left_out(f"Left out '{path}': {reason}.")
        else:
            empty = False
            yield path.relative_to(given).as_posix(), path
    if empty:
        raise BadInput(f"The folder '{given}' contains no document or text file. Attach another.")


def _walk(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if is_clutter(path.name):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _walk(path)
        else:
            yield path


def _reason_to_skip(path: Path, folder: Path) -> str:
    if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(folder.resolve()):
        return "it is a link that leads out of the folder"
    if not path.is_file():
        return "it is not a plain file"
    if not path.stat().st_size:
        return "" if _is_package_marker(path.name) else "it is empty"
    if suffix(path.name) in SAVE_AS:
        return f"to attach it, save it as {SAVE_AS[suffix(path.name)]}"
    if suffix(path.name) in BINARY and suffix(path.name) not in PICTURES:
        return ""
    if suffix(path.name) in PICTURES and _is_picture(path):
        return ""
    with path.open("rb") as file:
        beginning = file.read(4096)
    if len(beginning) < 4096 and not beginning.strip() and not _is_package_marker(path.name):
        return "it is empty"
    return "" if is_text(beginning) else "it is not a document or text"


def _is_picture(path: Path) -> bool:
    from PIL import Image

    try:
        Image.open(path).close()
    except (OSError, Image.DecompressionBombError):
        return False
    return True


@lru_cache(maxsize=2_000)
def attachment_notes(item: Attachment, blobs: Blobs) -> list[str]:
    """Notes on what was skipped or guessed in reading. Cached: pages ask at each redraw, and a text may be 50 MB."""
    if suffix(item.name) in CONVERTED:
        return reading_notes(item.name, extracted_text(item, blobs))
    if not item.original or item.original == item.text:  # plain UTF-8
        return []
    warnings = encoding_warnings("", original := blobs.get(item.original))
    # Warn only if the stored text matches: another version of the library may have decoded it differently.
    return [one.text for one in warnings if plain_text(item.name, original) == extracted_text(item, blobs)]


@lru_cache(maxsize=2_000)
def tokens_of(item: Attachment, blobs: Blobs) -> int:
    return tokens(extracted_text(item, blobs))
