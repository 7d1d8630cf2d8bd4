"""The first process in the sandbox. It runs the program, enforces its limits, and prints a report as JSON.

This package is not available in the sandbox, so this file imports only the standard library.
"""

import base64
import contextlib
import filecmp
import json
import os
import re
import shutil
import signal
import stat
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

IGNORED_FOLDERS = ("__pycache__", ".pytest_cache", ".git")

Job = dict[str, Any]


def main(inputs: Path) -> None:
    job = json.loads((inputs / "job.json").read_text())
    os.umask(0)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    _copy_in(inputs / "files", job["links"])
    opened = Path(os.environ["HOME"], ".opened")
    opened.touch()
    os.environ["PYTHONPATH"] = os.pathsep.join([str(inputs / "site"), os.environ["PYTHONPATH"]])
    os.environ |= {"ATTACHMENTS_FOLDER": str(Path("attachments").absolute()), "OPENED_LOG": str(opened)}
    # The output is kept outside /tmp, so that a program that fills /tmp can still print its error.
    with (
        os.fdopen(os.memfd_create("output"), "w+b") if job["confined"] else tempfile.TemporaryFile() as output,
        opened.open(encoding="utf-8", errors="replace") as names,
    ):
        full: set[str] = set()
        status, stopped = _run(inputs / "program.py", job, output, full)
        report = {"status": status, "stopped": stopped, "output": _head_and_tail(output, job["shown_bytes"])}
        report["left_out"] = max(output.seek(0, os.SEEK_END) - job["shown_bytes"], 0)
        report["full"] = sorted(full | _full_folders(job))
        report["opened"] = sorted(set(names.read(2**20).splitlines()))
    json.dump(report | _changes(inputs / "files", job), sys.stdout)


def _copy_in(files: Path, links: dict[str, str]) -> None:
    for source in files.rglob("*"):
        if source.is_file():
            target = source.relative_to(files)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
    for name, original in links.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        # Windows may forbid links. The attachment is then still under its full path.
        with contextlib.suppress(OSError):
            Path(name).symlink_to(Path(original).absolute())


def _run(program: Path, job: Job, output: IO[bytes], full: set[str]) -> tuple[int, str]:
    """Returns the exit status and the limit hit, if any. Adds to `full` each folder that fills up, even briefly."""
    other_user = {"user": job["user"], "group": job["user"], "extra_groups": []} if job["user"] else {}
    process = subprocess.Popen(
        [sys.executable, "-Iu" if job["isolated"] else "-u", str(program)],
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=output,
        start_new_session=True,
        preexec_fn=(lambda: _set_rlimits(job)) if sys.platform == "linux" else None,
        **other_user,
    )
    deadline, stopped = time.monotonic() + job["seconds"], ""
    try:
        while not stopped and process.poll() is None:
            stopped = "seconds" if time.monotonic() > deadline else _exceeded(job, output)
            full |= _full_folders(job)
            time.sleep(0.02)
    finally:
        _kill_all(process, job["confined"])
    return process.returncode, stopped


def _set_rlimits(job: Job) -> None:
    import resource

    limits = {
        resource.RLIMIT_DATA: job["memory_bytes"],
        resource.RLIMIT_FSIZE: job["disk_bytes"],
        resource.RLIMIT_CORE: 0,
    }
    if job["confined"]:
        # Outside a sandbox this would count all of the user's processes.
        limits[resource.RLIMIT_NPROC] = job["processes"]
    for kind, limit in limits.items():
        hard = resource.getrlimit(kind)[1]
        resource.setrlimit(kind, (limit if hard == resource.RLIM_INFINITY else min(limit, hard),) * 2)


def _exceeded(job: Job, output: IO[bytes]) -> str:
    if os.fstat(output.fileno()).st_size > job["output_bytes"]:
        return "output_bytes"
    if not job["confined"]:
        return ""
    # The kernel's memory limit is per process, and its process limit does not apply to root.
    resident = {}
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError, IndexError):
            resident[process] = int((process / "statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    if len(resident) > job["processes"] + 1:
        return "processes"
    limit = job["memory_bytes"]
    is_over = (
        sum(resident.values()) > limit
        and sum(_proportional_memory(*one, job["user"]) for one in resident.items()) > limit
    )
    return "memory_bytes" if is_over else ""


def _proportional_memory(process: Path, resident: int, user: int | None) -> int:
    """A process's proportional set size (PSS), which divides shared memory. Only its own user may read it."""
    try:
        if user:
            os.setegid(user)
            os.seteuid(user)
        share = re.search(r"^Pss:\s+(\d+) kB", (process / "smaps_rollup").read_text(), re.M)
        return int(share[1]) * 1024 if share else 0
    except (FileNotFoundError, ProcessLookupError):
        return 0
    except OSError:
        return resident
    finally:
        if user:
            os.seteuid(0)
            os.setegid(0)


def _full_folders(job: Job) -> set[str]:
    return {folder for folder in ("/tmp", "/dev/shm") if job["confined"] and not shutil.disk_usage(folder).free}


def _kill_all(process: subprocess.Popen[bytes], confined: bool) -> None:
    """Nothing may still be running while the folder is read."""
    with contextlib.suppress(OSError):
        if confined and os.getpid() == 1:
            os.kill(-1, signal.SIGKILL)  # every other process of the sandbox
        elif sys.platform != "win32":
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
    with contextlib.suppress(ChildProcessError):
        while confined:
            os.wait()


def _head_and_tail(output: IO[bytes], limit: int) -> str:
    """The end of a long output is kept too, because that is where errors and test totals are."""
    size = output.seek(0, os.SEEK_END)
    output.seek(0)
    if size <= limit:
        return output.read().decode(errors="replace")
    head = output.read(limit // 2)
    output.seek(size - limit // 2)
    mark = f"\n[cut here: {size - limit:,} bytes of output left out]\n".encode()
    return (head + mark + output.read()).decode(errors="replace")


def _changes(before: Path, job: Job) -> Job:
    written, present, skipped, size = {}, [], [], 0
    try:
        for path in _entries(Path()):
            name, info = path.as_posix(), path.lstat()
            if not stat.S_ISREG(info.st_mode):
                skipped += [] if name in job["links"] else [name]
                continue
            present.append(name)
            size += info.st_size
            if size > job["disk_bytes"] or len(present) + len(skipped) > job["files"]:
                return {"overfull": True}
            if not ((before / path).is_file() and filecmp.cmp(before / path, path, shallow=False)):
                written[name] = base64.b64encode(path.read_bytes()).decode()
    except (OSError, RecursionError) as error:
        return {"unreadable": str(error)}
    return {"written": written, "present": present, "skipped": skipped[:100]}


def _entries(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.is_symlink() or not path.is_dir():
            yield path
        elif path.name not in IGNORED_FOLDERS and path != Path("attachments"):
            yield from _entries(path)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
