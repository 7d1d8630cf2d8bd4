"""The sandbox's `sitecustomize`: logs opened attachments. Standard library only, as this package is absent there."""

import os
import sys
from pathlib import Path
from typing import Any


def note_opened(attachments: Path, log: Path) -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], str | os.PathLike):
            path = Path(os.path.realpath(arguments[0]))
            if path.is_relative_to(attachments):
                with log.open("a", encoding="utf-8") as file:
                    print(path.relative_to(attachments).as_posix(), file=file)

    sys.addaudithook(hook)


if __name__ == "sitecustomize":
    note_opened(Path(os.environ["ATTACHMENTS_FOLDER"]).resolve(), Path(os.environ["OPENED_LOG"]))
