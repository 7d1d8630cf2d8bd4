"""Checks, reads and writes paths that the user names, and tests file locks."""

import hashlib
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from secrets import token_hex

from filelock import FileLock, Timeout

from .errors import BadInput

JOB_LOCKS = "jobs"
"""The subfolder of the home folder that contains each job's lock."""


def expanded(path: str | os.PathLike[str]) -> Path:
    """Expand a leading `~`. Pathlib's version would raise on a name such as `~$draft.docx`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def refuse_unwritable(place: str | os.PathLike[str] | None, as_file: bool = False) -> None:
    """Check an output path before a run, so that no model calls are paid for a result that cannot be saved."""
    if place is None:
        return
    path = Path(place).absolute()
    nearest = next(above for above in (path, *path.parents) if os.path.lexists(above))
    needed = [nearest, nearest.resolve().parent] if nearest.is_file() else [nearest]
    if nearest.is_dir() == (as_file and nearest == path) or not all(os.access(one, os.W_OK) for one in needed):
        raise BadInput(f"{place} cannot be written as a {'file' if as_file else 'folder'}. Choose another place.")


def refuse_overwriting(file: str | os.PathLike[str] | None, inputs: Iterable[str]) -> None:
    """Refuse an output file that is also one of the `inputs`."""
    for given in inputs if file else ():
        with suppress(OSError):  # one of the two is not there
            if Path(given).samefile(file or ""):
                raise BadInput(
                    f"The output would overwrite {Path(given).name}, which is an input. Give it another name."
                )


def write_file(file: Path, data: bytes, backup: Path | None = None) -> None:
    """Write atomically, so that a full disk leaves the old file intact. With `backup`, move the old file there."""
    try:
        if file.exists() and not file.is_file():  # a pipe or a device
            file.write_bytes(data)
            return
        place = Path(os.path.realpath(file))
        place.parent.mkdir(parents=True, exist_ok=True)
        draft = place.with_name(f".{token_hex(8)}.part")
        try:
            draft.write_bytes(data)
            if place.exists():
                shutil.copymode(place, draft)
            if backup:
                place.rename(backup)
            draft.replace(place)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise unwritable(file, error) from None


def unwritable(file: Path, error: OSError) -> BadInput:
    return BadInput(f"{file} cannot be written: {error.strerror}. Choose another place.")


def file_hash(file: Path) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()


def read_up_to(file: Path, limit: int) -> bytes:
    """Read at most `limit + 1` bytes, enough to tell whether the file exceeds the limit."""
    try:
        with file.open("rb") as opened:
            return opened.read(limit + 1)
    except OSError as error:
        raise BadInput(f"{file} cannot be read: {error.strerror}. Check its path.") from None


def is_held(lock: Path) -> bool:
    """Whether a live process holds the lock. A file lock is released when its process dies."""
    try:
        with FileLock(lock, blocking=False):
            return False
    except Timeout:
        return True
