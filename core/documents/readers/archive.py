"""Zip archives: each file under its path."""

import zipfile
import zlib
from collections.abc import Iterator
from pathlib import PurePosixPath

from ...errors import BadInput
from ..gaps import Gap, not_read
from .formats import inner_parts, is_clutter, place_of
from .limits import Source
from .text_marks import Part

ENCRYPTED, NAME_IS_UTF8 = 0x1, 0x800


def read(source: Source) -> Iterator[Part]:
    with source.unzipped() as archive:
        members = [(_name(member), member) for member in archive.infolist() if not member.is_dir()]
        members = [
            (name, member)
            for name, member in members
            if not any(map(is_clutter, PurePosixPath(name.replace("../", "")).parts))
        ]
        if members and all(member.flag_bits & ENCRYPTED for _, member in members):
            raise BadInput(f"'{source.name}' is locked with a password. Unpack it, and attach its files.")
        for name, member in members:
            try:
                data = archive.read(member)
            except (RuntimeError, zipfile.BadZipFile, zlib.error):
                reason = "It is locked, damaged or packed in a rare way. Unpack it, and attach it."
                yield place_of(name), not_read(Gap.FILE, name, reason)
            else:
                yield from inner_parts(source, name, data)


def _name(member: zipfile.ZipInfo) -> str:
    """The member's name. macOS and Linux write UTF-8 without flagging it, which zipfile decodes as code page 437."""
    name = member.filename.replace("\\", "/").removeprefix("./")
    try:
        return name if member.flag_bits & NAME_IS_UTF8 else name.encode("cp437").decode()
    except UnicodeError:
        return name
