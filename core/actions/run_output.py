"""Writing a run's output to disk without losing a file that the run was given."""

import logging
from collections.abc import Mapping
from itertools import count
from pathlib import Path

from ..disk import read_opening, write_file
from ..store.blobs import hash_of
from ..tools.attachments import MAX_BYTES_EACH
from .context import ActionContext

log = logging.getLogger(__name__)


def write_output(context: ActionContext, run_id: str, files: Mapping[Path, bytes]) -> None:
    """A run may be meant to change its attachments, so they are not refused as a place, but copied first."""
    design = context.store.designs.head(context.job(run_id).design_id).design
    attached = {item.original for item in design.attachments}
    for file, data in files.items():
        if attached and file.is_file():
            old = read_opening(file, MAX_BYTES_EACH)
            if old != data and hash_of(old) in attached:
                write_file(copy := _free_name(file), old)
                log.warning("%s was attached, and is replaced. It is kept as %s.", file, copy.name)
        write_file(file, data)


def _free_name(file: Path) -> Path:
    names = (file.with_name(f"{file.name}.orig{number if number > 1 else ''}") for number in count(1))
    return next(name for name in names if not name.exists())
