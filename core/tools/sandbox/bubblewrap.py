"""The bubblewrap sandbox: whether this machine has one, and what a program sees inside it."""

import os
import secrets
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ...documents.paths import ATTACHMENTS

FOLDER = "/step"
GIVEN = "/given"
APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")

SYSTEM = (
    *("/usr/bin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/share", "/usr/local/bin", "/usr/local/lib"),
    *("/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives", "/etc/fonts", "/etc/localtime"),
    *(
        "/etc/libreoffice",
        "/var/cache/fontconfig",
        "/usr/local/share/fonts",
        *map(str, Path("/opt").glob("libreoffice*")),
    ),
)


@dataclass(frozen=True)
class Limits:
    seconds: float = 60
    memory_bytes: int = 2 * 2**30
    processes: int = 64
    disk_bytes: int = 100 * 2**20
    output_bytes: int = 10 * 2**20
    shown_bytes: int = 6_000


def missing() -> str:
    """Empty if a sandbox works here. Otherwise, how to get one."""
    if sys.platform != "linux":
        return (
            "The sandbox is bubblewrap, which needs Linux. "
            "To get one, run AutoAgents Studio in WSL 2 or in a Linux virtual machine."
        )
    if not (bwrap := shutil.which("bwrap")):
        return "Install bubblewrap to get a sandbox: `sudo apt install bubblewrap`, or `sudo dnf install bubblewrap`."
    if (failure := _probe(bwrap)[1]) and APPARMOR_SWITCH.exists() and APPARMOR_SWITCH.read_text().strip() == "1":
        profile = f"abi <abi/4.0>, profile bwrap {bwrap} flags=(unconfined) {{ userns, }}"
        return (
            f"AppArmor does not let bubblewrap start a sandbox ({failure}), as is usual on Ubuntu 24.04. To allow it, "
            f"run `echo '{profile}' | sudo tee /etc/apparmor.d/bwrap && sudo systemctl reload apparmor`, "
            "and restart AutoAgents Studio. If that runs in a container, run the command on its host."
        )
    if failure:
        return (
            f"bubblewrap is installed, but cannot start a sandbox ({failure}). It must be version 0.8 or later, and be "
            "allowed to create user namespaces, which a container may forbid. "
            "Allow that, and restart AutoAgents Studio."
        )
    return ""


def command(inputs: Path, attachments: Path, limits: Limits) -> tuple[list[str], int | None]:
    """The prefix that sandboxes a command, and the user id to run the program as, if any."""
    bwrap = shutil.which("bwrap") or "bwrap"
    as_root = _probe(bwrap)[0]
    mounts = ["--ro-bind", str(inputs), GIVEN, "--ro-bind", str(attachments), f"{FOLDER}/{ATTACHMENTS}"]
    # The limit on processes is counted by user, so each run gets an id of its own.
    return _bwrap_arguments(bwrap, as_root, limits, mounts), 2**30 + secrets.randbelow(2**20) if as_root else None


@cache
def _probe(bwrap: str) -> tuple[bool, str]:
    """Tries to start a sandbox. Returns whether to start as root and switch user, and the error, if any."""
    failure = ""
    for as_root in (True, False) if os.getuid() == 0 else (False,):
        code = f"import os; os.setuid({2**30}); os.system('true'); import json" if as_root else "import json"
        try:
            trial = subprocess.run(
                [*_bwrap_arguments(bwrap, as_root, Limits(), []), sys.executable, "-I", "-S", "-c", code],
                capture_output=True,
                text=True,
                timeout=30,
                env={},
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            return False, type(error).__name__
        if trial.returncode == 0:
            return as_root, ""
        failure = trial.stderr.strip().rpartition("\n")[2] or f"exit status {trial.returncode}"
    return False, failure


def _bwrap_arguments(bwrap: str, as_root: bool, limits: Limits, mounts: list[str]) -> list[str]:
    argv = [bwrap, "--die-with-parent", "--new-session", "--as-pid-1", "--cap-drop", "ALL"]
    argv += ["--unshare-net", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"]
    if as_root:
        # In a user namespace the program would still be root to the kernel. The supervisor needs these to demote it.
        for capability in ("CAP_SETUID", "CAP_SETGID", "CAP_KILL", "CAP_DAC_OVERRIDE"):
            argv += ["--cap-add", capability]
    else:
        argv += ["--unshare-user", "--disable-userns"]
    argv += ["--proc", "/proc", "--dev", "/dev"]
    # All that can be written is in memory and has a size, so no program can fill a disk.
    for folder in (FOLDER, "/tmp", "/dev/shm"):
        argv += ["--perms", "0777", "--size", str(limits.disk_bytes), "--tmpfs", folder]
    for path in _read_only_paths():
        argv += ["--dir", str(path.parent), "--ro-bind", str(path), str(path)]
    return [*argv, *mounts, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", FOLDER]


def _read_only_paths() -> list[Path]:
    """Only the interpreter's own folders, because the prefix around them may be a project or a home folder."""
    interpreter = Path(getattr(sys, "_base_executable", sys.executable))
    prefixes = {Path(sys.prefix), Path(sys.base_prefix), interpreter.parent.parent, interpreter.resolve().parent.parent}
    python = (prefix / part for prefix in prefixes for part in ("bin", "lib", "lib64", "pyvenv.cfg"))
    return sorted(path for path in {*map(Path, SYSTEM), *python} if path.exists())
