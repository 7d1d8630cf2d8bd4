"""Finds the built-in model's weights on disk, or downloads them once from the Hugging Face hub."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import httpx2
from filelock import FileLock
from huggingface_hub import hf_hub_download, list_repo_files
from tqdm import tqdm

from ...disk import expanded
from ...errors import StudioError
from ...text.strings import one_line
from .convert import convert
from .known_models import SMOLLM2, Model, Source, download_size, known

Report = Callable[[str], None]

DOWNLOAD_ERRORS = (OSError, ValueError, httpx2.HTTPError)
MIN_BYTES_FOR_PROGRESS = 10**7


def find(choice: str, report: Report) -> tuple[str, Path]:
    """The name and file of the chosen model. With no choice, falls back on SmolLM2 if the download fails."""
    path = expanded(choice)
    if path.is_file():
        return path.stem, path
    wanted = known(choice) or _in_repository(choice)
    if ready := wanted.on_disk():
        return wanted.name, ready
    failures = []
    for model in [wanted] if choice else [wanted, SMOLLM2]:
        for source in model.sources:
            try:
                return model.name, _fetch(model, source, report)
            except DOWNLOAD_ERRORS as error:
                failures.append(f"{source.repo}: {one_line(str(error), 160)}")
    raise StudioError(
        "The built-in model could not be downloaded. Check the internet connection and the free disk space, "
        f"or connect another model in Settings. ({'; '.join(failures)})"
    )


def _in_repository(choice: str) -> Model:
    parts = choice.split("/", 2)
    if len(parts) < 2 or not parts[0].strip(".~"):
        raise StudioError(
            f"The built-in model '{choice}' is neither a file nor a hub repository. "
            "Name a GGUF file on this computer, owner/repository or owner/repository/file.gguf."
        )
    repo = "/".join(parts[:2])
    try:
        files = parts[2:] or [name for name in list_repo_files(repo) if name.endswith(".gguf")]
        file = min(files, key=lambda name: ("q4_k_m" not in name.lower(), name))
    except DOWNLOAD_ERRORS:
        raise StudioError(f"No GGUF file was found in '{repo}'. Name one, as in {repo}/file.gguf.") from None
    return Model(parts[1].removesuffix("-GGUF"), (Source(repo, (file,)),))


def _fetch(model: Model, source: Source, report: Report) -> Path:
    paths: list[Path] = []

    class Progress(tqdm):  # type: ignore[type-arg]
        def __init__(self, *_: Any, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), mininterval=0.5)

        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            if self.total and self.total > MIN_BYTES_FOR_PROGRESS:
                done = (self.n + sum(path.stat().st_size for path in paths)) / 1e9
                report(f"Downloading {model.name}, once: {done:.1f} of {source.gigabytes or self.total / 1e9:.1f} GB")

    report(f"Downloading {model.name}, once" + (f" ({download_size(model)})" if source.gigabytes else ""))
    for name in source.files:
        paths.append(Path(str(hf_hub_download(source.repo, name, tqdm_class=Progress))))
    if source.is_gguf:
        return paths[0]
    report(f"Preparing {model.name} for this computer, once")
    source.converted.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(source.converted.with_suffix(".lock")):
        if not source.converted.exists():
            unfinished = source.converted.with_suffix(".part")
            convert(paths[0].parent, unfinished, source.precision)
            unfinished.replace(source.converted)
    return source.converted
