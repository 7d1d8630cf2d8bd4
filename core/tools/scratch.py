"""A temporary folder that goes away even if this process is killed."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

# Its input ends when this process closes it, or dies.
REMOVER = "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1], ignore_errors=True)"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix="autoagents-", ignore_cleanup_errors=True) as folder:
        remover = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", REMOVER, folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            yield Path(folder)
        finally:
            remover.kill()
            remover.communicate()
