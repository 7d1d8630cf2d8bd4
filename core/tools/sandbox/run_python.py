"""`run_python`: real CPython on a copy of the step's folder, whose changes come back as blobs."""

import asyncio
import base64
import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ...documents.citations import places_in
from ...documents.paths import ATTACHMENTS, PathSet, clean, writable
from ...errors import BadInput, StudioError
from ...llm.messages import Json
from ...text.strings import one_line
from ..file_tools import MAX_FILES
from ..tool import Outcome, Tool, ToolContext, define
from ..tool_settings import PACKAGES
from . import bubblewrap
from .bubblewrap import Limits
from .site_hooks import NO_FONT

SUPERVISOR = Path(__file__).with_name("supervisor.py")
SITE_HOOKS = Path(__file__).with_name("site_hooks.py")
NOTHING = "(Nothing was printed.)"
EXIT_STATUS, WROTE = "Exit status", "Wrote"
LIBRARY_FRAMES = re.compile(r'(?:^  File ".*site-packages.*", line \d+.*\n(?:    .*\n)*)+', re.M)
"""Traceback frames inside libraries, which would bury the program's own line and the error."""
DEFAULT_LIMITS = Limits()
MAX_FONT_WARNINGS = 3
GRACE_SECONDS = 60
"""Extra time for the supervisor to copy the folder in and out."""
# Deletes a folder when its stdin ends, which happens when this process closes the pipe or dies.
REMOVER = "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1], ignore_errors=True)"


def run_python(limits: Limits = DEFAULT_LIMITS) -> Tool:
    async def run(context: ToolContext, code: str) -> Outcome:
        return await run_program(context, code, limits)

    description = f"Run Python code in the files' folder and get what it prints. It has {PACKAGES}, and no network."
    tool = define("run_python", description, run)
    if not (no_sandbox := bubblewrap.missing()):
        return tool
    refusal = f"There is no sandbox here, so code runs only when a person approves it. {no_sandbox}"
    return replace(tool, asks=True, refusal=refusal, has_side_effects=True)


async def run_program(
    context: ToolContext, code: str, limits: Limits = DEFAULT_LIMITS, isolated: bool = False
) -> Outcome:
    """An `isolated` program imports nothing from the step's folder."""
    confined = not bubblewrap.missing()
    with scratch_folder() as scratch:
        command, folder = await asyncio.to_thread(_prepare, scratch, code, context, limits, confined, isolated)
        report = await _supervise(command, folder, _environment(folder, confined), limits)
    return await asyncio.to_thread(_outcome, report, context, limits)


def _prepare(
    scratch: Path, code: str, context: ToolContext, limits: Limits, confined: bool, isolated: bool
) -> tuple[list[str], Path]:
    inputs, folder = scratch / "given", scratch / "step"
    for made in (inputs / "files", inputs / "site", folder / ATTACHMENTS):
        made.mkdir(parents=True)
    size = sum(_save(inputs / "files", path, context.blobs.get(blob)) for path, blob in context.files.items())
    if size > limits.disk_bytes:
        raise BadInput(f"The step's files exceed the limit of {limits.disk_bytes // 2**20} MB for running code.")
    paths, links = PathSet([*context.files, f"{ATTACHMENTS}/_"]), {}
    for item in context.attachments:
        if item.original:
            _save(folder / ATTACHMENTS, item.name, context.blobs.get(item.original))
            # Models open an attachment by its bare name as often as by its path.
            if item.name not in context.files and not paths.clash(item.name) and not _is_attachment(item.name):
                links[item.name] = f"{ATTACHMENTS}/{item.name}"
    (inputs / "program.py").write_bytes(code.encode())
    shutil.copyfile(SUPERVISOR, inputs / "_supervisor.py")
    shutil.copyfile(SITE_HOOKS, inputs / "site" / "sitecustomize.py")

    prefix, user = bubblewrap.command(inputs, folder / ATTACHMENTS, limits) if confined else ([], None)
    job = asdict(limits) | {
        "files": MAX_FILES,
        "links": links,
        "confined": confined,
        "user": user,
        "isolated": isolated,
    }
    (inputs / "job.json").write_text(json.dumps(job))
    # The program may run as another user, whatever this one's umask. The scratch folder itself stays private.
    for path in scratch.rglob("*"):
        path.chmod(0o755 if path.is_dir() else 0o644)
    visible_inputs = Path(bubblewrap.GIVEN) if confined else inputs
    return [*prefix, sys.executable, "-I", "-S", str(visible_inputs / "_supervisor.py"), str(visible_inputs)], folder


def _is_attachment(path: str) -> bool:
    return path.casefold().startswith(f"{ATTACHMENTS}/")


def _save(folder: Path, name: str, data: bytes) -> int:
    path = folder / clean(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.write_bytes(data)


def _environment(folder: Path, confined: bool) -> dict[str, str]:
    """Not a copy of this process's environment, which may hold API keys."""
    return {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
        "HOME": "/tmp" if confined else str(folder.parent),
        "LANG": "C.UTF-8",
        "PYTHONPATH": bubblewrap.FOLDER if confined else str(folder),
        "PYTHONUTF8": "1",
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTEST_ADDOPTS": f"-p no:cacheprovider --ignore={ATTACHMENTS} --tb=short",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "MPLBACKEND": "Agg",
        # Threads count as processes, and numerical libraries would start one for each core.
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
    } | {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}


async def _supervise(command: list[str], folder: Path, environment: dict[str, str], limits: Limits) -> Json:
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        *command, cwd=folder, env=environment, stdin=asyncio.subprocess.DEVNULL, stdout=pipe, stderr=pipe
    )
    assert process.stdout
    assert process.stderr
    report = bytearray()
    try:
        async with asyncio.timeout(limits.seconds + GRACE_SECONDS):
            while chunk := await process.stdout.read(2**20):
                report += chunk
                if len(report) > 2 * limits.disk_bytes + 2**22:
                    raise StudioError("The program's result is too large.")
            stderr = await process.stderr.read(2**16)
            await process.wait()
    except TimeoutError:
        raise StudioError(f"The program was stopped at the limit of {limits.seconds:g} seconds.") from None
    finally:
        if process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                process.terminate()
            await process.communicate()
    if process.returncode:
        raise StudioError(f"Python could not run the program: {stderr.decode(errors='replace').strip()[-300:]}")
    return dict(json.loads(report))


def _outcome(report: Json, context: ToolContext, limits: Limits) -> Outcome:
    printed = LIBRARY_FRAMES.sub("  (lines inside libraries)\n", report["output"].replace("\0", ""))
    lines = [printed.rstrip() or NOTHING]
    if stopped := report["stopped"]:
        lines.append(f"Stopped at the limit of {_describe_limit(stopped, limits)}.")
    else:
        lines.append(f"{EXIT_STATUS} {report['status']}.")
    lines += [f"The sandbox's {full} was full. It holds {limits.disk_bytes // 2**20} MB." for full in report["full"]]
    changes: dict[str, str | None] = {}
    if "written" in report:
        changes, notes = _changes(report, context)
        lines += notes
    else:
        limit = f"The folder is past its limit of {MAX_FILES:,} files or {limits.disk_bytes // 2**20} MB."
        lines.append(f"No change to the files was kept. {report.get('unreadable', limit)}")
    ok = report["status"] == 0 and not stopped and "written" in report
    opened = [item for item in context.attachments if item.name in report["opened"]]
    places = [place for item in opened for place in places_in(item.name, context.blobs.get(item.text).decode())]
    return Outcome(
        text="\n".join(lines).encode(errors="replace").decode(),
        ok=ok,
        changes=changes,
        sources=tuple(places),
        consulted=tuple(item.name for item in opened if ok),
        left_out=report["left_out"],
    )


def _describe_limit(limit: str, limits: Limits) -> str:
    return {
        "seconds": f"{limits.seconds:g} seconds",
        "processes": f"{limits.processes} processes",
        "memory_bytes": f"{limits.memory_bytes // 2**20} MB of memory",
        "output_bytes": f"{limits.output_bytes // 2**20} MB of output",
    }[limit]


def _changes(report: Json, context: ToolContext) -> tuple[dict[str, str | None], list[str]]:
    """The file changes and notes on them. The report is untrusted, so its paths are validated like a model's."""
    present = set(report["present"])
    deleted = [path for path in context.files if path not in present]
    paths = PathSet(path for path in context.files if path in present)
    written: dict[str, str | None] = {}
    refused = [f"{path!r} is a link or a special file." for path in report["skipped"]]
    for path, content in report["written"].items():
        try:
            path = writable(path)
            if clash := paths.clash(path):
                raise BadInput(clash)
        except BadInput as error:
            refused.append(str(error))
            continue
        paths.add(path)
        written[path] = context.blobs.put(base64.b64decode(content))
    notes = {WROTE: ", ".join(written), "Deleted": ", ".join(deleted), "Not kept": " ".join(refused)}
    return dict.fromkeys(deleted) | written, [
        f"{what}: {one_line(which, 400)}" for what, which in notes.items() if which
    ]


def font_warnings(outputs: Sequence[str], paths: Iterable[str]) -> list[str]:
    """Of the program that last wrote each path, if its charts lack letters. `outputs` are the programs', in order."""
    last = {path: text for path in paths for text in outputs if path in text.partition(f"\n{WROTE}: ")[2]}
    warnings = (line for text in last.values() for line in text.splitlines() if line.startswith(NO_FONT))
    return list(dict.fromkeys(warnings))[:MAX_FONT_WARNINGS]


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder that is removed even if this process is killed."""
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
