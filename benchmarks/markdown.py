"""Figures as Markdown, ready for docs/benchmarks.md."""

import os
import platform
import re
from collections.abc import Iterable, Sequence
from pathlib import Path


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows))


def against_targets(targets: Iterable[tuple[str, float, float]]) -> str:
    """Each is what was measured, its figure, and the most that it may be."""
    rows = (
        [what, f"{got:.3f}" if isinstance(got, float) else str(got), f"{most:.3g}", "yes" if got <= most else "**no**"]
        for what, got, most in targets
    )
    return table(["AutoAgents Studio", "measured", "at most", "met"], rows)


def machine() -> str:
    about = Path("/proc/cpuinfo")
    named = about.exists() and re.search(r"model name\s*: (.*)", about.read_text())
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    processor = named[1] if named else platform.machine()
    return f"{processor}, {cores} core{'s' * (cores != 1)}, {platform.system()}, Python {platform.python_version()}"
