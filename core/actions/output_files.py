"""Writes a job's output to disk. Every command writes through here, so none destroys a file that it did not write."""

import logging
import os
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import count
from pathlib import Path

from ..disk import file_hash, unwritable, write_file
from ..store.blobs import hash_of
from ..store.job_kinds import JobKind
from ..store.written_files import WrittenFile, WrittenFileStore
from ..values import fingerprint
from .action_context import ActionContext

TEAM_WRITING_KINDS = (JobKind.DRAFT, JobKind.IMPROVEMENT)
"""Team files count as a run's input, so a run backs them up even if one of these jobs wrote them."""

log = logging.getLogger(__name__)


def write_output(
    context: ActionContext, job_id: str, files: Mapping[Path, bytes], finished_rows: Iterable[Sequence[str]] = ()
) -> None:
    """Writes the files. An existing file is kept as NAME.orig, unless it is an earlier output that this supersedes.

    `finished_rows`: for a table, the cells that identify each row that has a result.
    """
    record, rows = WrittenFileStore(context.store.database), [fingerprint(list(row)) for row in finished_rows]
    is_run = context.job(job_id).kind is JobKind.RUN
    real_paths = {file: Path(os.path.realpath(file)) for file in files}
    for file, data in files.items():
        real_path, new = real_paths[file], WrittenFile(hash_of(data), rows)
        try:
            for blocking in (folder for folder in real_path.parents if folder.is_file()):
                kept = blocking.rename(_backup_name(blocking, real_paths.values()))
                log.warning("%s was in the way of a folder. It is kept as %s.", blocking, kept.name)
            old = file_hash(real_path) if real_path.is_file() and real_path.stat().st_size else None
        except OSError as error:
            raise unwritable(file, error) from None
        earlier = record.find(real_path, ignoring=TEAM_WRITING_KINDS if is_run else ())
        is_ours = earlier is not None and earlier.hash == old
        if old == new.hash and not is_ours:
            continue  # the user's own file already has this content, so it is not recorded as ours
        has_more_rows = earlier is not None and is_ours and bool(Counter(earlier.finished_rows) - Counter(rows))
        backup = _backup_name(real_path, real_paths.values()) if old and (has_more_rows or not is_ours) else None
        write_file(file, data, backup)
        if backup:
            why = "has finished rows that the new table lacks" if has_more_rows else "was in the way"
            log.warning("%s %s. It is kept as %s.", file, why, backup if file.is_symlink() else backup.name)
        record.save(real_path, job_id, new)


def _backup_name(file: Path, reserved: Collection[Path]) -> Path:
    names = (file.with_name(f"{file.name}.orig{number if number > 1 else ''}") for number in count(1))
    return next(name for name in names if not os.path.lexists(name) and name not in reserved)
