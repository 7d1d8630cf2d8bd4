"""Limits on a document's unpacked size, and on the memory and time that reading it may take."""

import io
import sys
import zipfile
from dataclasses import dataclass

from ...errors import BadInput

MAX_TEXT_CHARACTERS = 50_000_000
MAX_UNPACKED_BYTES = 500_000_000
MAX_RATIO = 100
ALWAYS_ALLOWED_BYTES = 10_000_000
"""Below this, a file may unpack to any multiple of its size."""
MAX_MEMORY_BYTES = 2_000_000_000


class UnpacksTooLarge(BadInput):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"'{name}' unpacks to far more than its size, beyond the limit for an attachment. "
            "Save the part that matters as a new file, and attach that."
        )


@dataclass
class Allowance:
    """The remaining limits of one attachment, shared by all the files inside an archive or a mail."""

    unpacked_bytes: int
    ocr_until: float
    """The deadline for OCR, by `time.monotonic`."""


@dataclass(frozen=True)
class Source:
    """A file to read: an attachment, or a file inside one."""

    name: str
    data: bytes
    allowance: Allowance
    depth: int = 0

    def unzipped(self) -> zipfile.ZipFile:
        archive = zipfile.ZipFile(io.BytesIO(self.data))
        # zipfile never gives more than the size that a member declares, so the sum can be trusted.
        self.allowance.unpacked_bytes -= sum(member.file_size for member in archive.infolist())
        if self.allowance.unpacked_bytes < 0:
            raise UnpacksTooLarge(self.name)
        return archive


def unpacking_limit(size: int) -> int:
    return min(max(size * MAX_RATIO, ALWAYS_ALLOWED_BYTES), MAX_UNPACKED_BYTES)


_memory_cap = 0


def allow_memory(limit: int) -> None:
    """Caps this process's memory. The cap never falls, since memory used for earlier documents is not all freed."""
    global _memory_cap
    _memory_cap = min(max(_memory_cap, limit), MAX_MEMORY_BYTES)
    if sys.platform == "linux":
        import resource

        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        soft = _memory_cap if hard == resource.RLIM_INFINITY else min(_memory_cap, hard)
        resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))


def allow_max_memory() -> None:
    """Raises an existing cap to the maximum: pictures and OCR need far more memory than a file's size suggests."""
    if _memory_cap:
        allow_memory(MAX_MEMORY_BYTES)
