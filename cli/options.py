"""Options that several commands take, and opening the studio for one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from autoagents_studio.core.actions.actions import Actions
from autoagents_studio.core.studio import Studio

RunId = Annotated[str, Argument(metavar="RUN_ID", help="As `autoagents runs` lists it.")]
Attach = Annotated[list[Path] | None, Option(metavar="PATH", help="A file or folder for the team. Repeatable.")]
Effort = Annotated[str | None, Option(metavar="quick|standard|thorough", help="How much reviewing and refining.")]
Set = Annotated[list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change one setting. Repeatable.")]
Param = Annotated[list[str] | None, Option("--param", metavar="NAME=VALUE", help="A parameter's value. Repeatable.")]
MaxCalls = Annotated[int | None, Option(metavar="N", help="Pause at this many requests in all, retries included.")]
MaxTokens = Annotated[int | None, Option(metavar="N", help="Pause before going past this many tokens in all.")]
MaxCost = Annotated[float | None, Option(metavar="USD", help="Pause before going past this cost in all.")]
OutFolder = Annotated[
    Path | None,
    Option(metavar="DIR", help="Write the result and the files here. For a batch or an improvement, a file."),
]
OnlyEstimate = Annotated[bool, Option("--estimate", help="Say what it may use, and start nothing.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON, and nothing else, on stdout.")]

EXIT_STATUS = {"done": 0, "failed": 1, "cancelled": 1}
PAUSED = 3


@contextmanager
def opened() -> Iterator[Actions]:
    with Studio() as studio:
        yield studio.actions()
