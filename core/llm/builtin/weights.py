"""Finding the built-in model's weights: on disk if they are there, otherwise from the Hugging Face hub, once."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2
from filelock import FileLock
from huggingface_hub import hf_hub_download, list_repo_files, try_to_load_from_cache
from platformdirs import user_cache_path
from tqdm import tqdm

from ...disk import expanded
from ...errors import StudioError
from ...text import one_line
from .convert import SOURCE_FILES, convert

Report = Callable[[str], None]


@dataclass(frozen=True)
class Source:
    repo: str
    file: str = ""
    """A ready GGUF file. Without one, the makers' own weights are converted."""
    precision: str = "Q8_0"

    @property
    def name(self) -> str:
        return self.repo.rpartition("/")[2].removesuffix("-GGUF")

    @property
    def converted(self) -> Path:
        return user_cache_path("autoagents-studio") / f"{self.name}-{self.precision}.gguf"


DEFAULTS = (
    Source("Qwen/Qwen3-4B-GGUF", "Qwen3-4B-Q4_K_M.gguf"),
    Source("HuggingFaceTB/SmolLM2-1.7B-Instruct", precision="Q4_0"),
)
KNOWN = (*DEFAULTS, Source("HuggingFaceTB/SmolLM2-360M-Instruct"), Source("HuggingFaceTB/SmolLM2-135M-Instruct"))


def find(choice: str, report: Report) -> tuple[str, Path]:
    """The name and file of the chosen model, or of the first default that can be had."""
    path = expanded(choice)
    if path.is_file():
        return path.stem, path
    sources = [_named(choice)] if choice else DEFAULTS
    for source in sources:
        if ready := _on_disk(source):
            return source.name, ready
    faults = []
    for source in sources:
        try:
            return source.name, _fetch(source, report)
        except (OSError, ValueError, httpx2.HTTPError) as error:
            faults.append(f"{source.name}: {one_line(str(error), 160)}")
    raise StudioError(
        "The built-in model could not be downloaded. Check the internet connection and the free disk space, "
        f"or connect another model in Settings. ({'; '.join(faults)})"
    )


def _named(choice: str) -> Source:
    if known := next(
        (source for source in KNOWN if choice.lower() in (source.repo.lower(), source.name.lower())), None
    ):
        return known
    parts = choice.split("/", 2)
    if len(parts) < 2 or not parts[0].strip(".~"):
        raise StudioError(
            f"The built-in model '{choice}' is neither a file nor a hub repository. "
            "Name a GGUF file on this computer, owner/repository or owner/repository/file.gguf."
        )
    repo = "/".join(parts[:2])
    if len(parts) == 3:
        return Source(repo, parts[2])
    try:
        files = [name for name in list_repo_files(repo) if name.endswith(".gguf")]
        return Source(repo, min(files, key=lambda name: ("q4_k_m" not in name.lower(), name)))
    except (OSError, ValueError, httpx2.HTTPError):
        raise StudioError(f"No GGUF file was found in '{repo}'. Name one, as in {repo}/file.gguf.") from None


def _on_disk(source: Source) -> Path | None:
    if not source.file:
        return source.converted if source.converted.exists() else None
    cached = try_to_load_from_cache(source.repo, source.file)
    return Path(cached) if isinstance(cached, str) else None


def _fetch(source: Source, report: Report) -> Path:
    class Progress(tqdm):  # type: ignore[type-arg]
        def __init__(self, *_: Any, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), mininterval=0.5)

        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            if self.total and self.total > 10**7:
                report(f"Downloading {source.name}, once: {self.n / 1e6:,.0f} of {self.total / 1e6:,.0f} MB")

    report(f"Looking for {source.name} on the Hugging Face hub")
    names = [source.file] if source.file else SOURCE_FILES
    paths = [Path(str(hf_hub_download(source.repo, name, tqdm_class=Progress))) for name in names]
    if source.file:
        return paths[0]
    report(f"Preparing {source.name} for this computer, once")
    source.converted.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(source.converted.with_suffix(".lock")):
        if not source.converted.exists():
            unfinished = source.converted.with_suffix(".part")
            convert(paths[0].parent, unfinished, source.precision)
            unfinished.replace(source.converted)
    return source.converted
