"""Options that several commands take, and opening the studio for one."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from autoagents_studio.core.actions.actions import Actions
from autoagents_studio.core.errors import BadInput
from autoagents_studio.core.studio import Studio
from autoagents_studio.core.text import one_line
from autoagents_studio.core.views import Job, field_name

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


def typed_settings(assignments: Iterable[str] | None) -> dict[str, object]:
    """From the values of `--set`."""
    settings: dict[str, object] = {}
    for assignment in assignments or ():
        name, equals, value = assignment.partition("=")
        if not equals:
            raise BadInput(f"--set takes name=value, and got '{assignment}'. An example: --set parallel=4.")
        settings[field_name(name)] = value.strip()
    return settings


def typed_parameters(assignments: Iterable[str] | None) -> dict[str, object]:
    """From the values of `--param`."""
    values: dict[str, object] = {}
    for assignment in assignments or ():
        name, equals, value = assignment.partition("=")
        if not equals:
            raise BadInput(
                f"--param takes NAME=VALUE, and got '{one_line(assignment)}'. An example: --param company=Acme."
            )
        if values.setdefault(name.strip(), value) != value:
            raise BadInput(f"--param gives '{one_line(name)}' two values. Keep one of them.")
    return values


def raising_the_cap(job: Job) -> str:
    """What the advice to resume a job has to add."""
    return " with a higher --max-calls, --max-tokens or --max-cost" if job.is_capped else ""
