"""A file lock dies with its process, so a held one proves that the process is alive."""

from pathlib import Path

from filelock import FileLock, Timeout

JOB_LOCKS = "jobs"
"""The folder, in the home folder, that has a lock for each job."""


def is_held(lock: Path) -> bool:
    try:
        with FileLock(lock, blocking=False):
            return False
    except Timeout:
        return True
