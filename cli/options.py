"""Options shared by several commands, and the context manager that opens the studio for a command."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from inspect import Signature, isfunction, signature
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from autoagents_studio.core.actions.actions import Actions
from autoagents_studio.core.errors import BadInput
from autoagents_studio.core.studio import Studio
from autoagents_studio.core.text.strings import one_line
from autoagents_studio.core.views import Caps, Job, field_name, with_effort

RunId = Annotated[str, Argument(metavar="RUN_ID", help="As `autoagents runs` lists it.")]
Attach = Annotated[list[Path] | None, Option(metavar="PATH", help="A file or folder for the team. Repeatable.")]
Set = Annotated[list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change one setting. Repeatable.")]
Param = Annotated[list[str] | None, Option("--param", metavar="NAME=VALUE", help="A parameter's value. Repeatable.")]
OutFolder = Annotated[
    Path | None,
    Option(metavar="DIR", help="Write the result and the files here. For a batch or an improvement, a file."),
]
OnlyEstimate = Annotated[bool, Option("--estimate", help="Print the estimate, and start nothing.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON, and nothing else, on stdout.")]

EXIT_STATUS = {"done": 0, "failed": 1, "cancelled": 1}
EXIT_PAUSED = 3


@contextmanager
def open_actions() -> Iterator[Actions]:
    with Studio() as studio:
        yield studio.actions()


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Lets a command take a group of options as one parameter, which Typer cannot.

    A group is annotated with a function. Its parameters become options, and its result becomes the value.
    """
    own = signature(command).parameters
    groups = {
        name: group
        for name, parameter in own.items()
        if isfunction(group := getattr(parameter.annotation, "__metadata__", [None])[0])
    }

    @wraps(command)
    def expanded(**values: object) -> None:
        for name, group in groups.items():
            values[name] = group(**{option: values.pop(option) for option in signature(group).parameters})
        command(**values)

    options = [
        option.replace(kind=option.KEYWORD_ONLY)
        for name, parameter in own.items()
        for option in (signature(groups[name]).parameters.values() if name in groups else [parameter])
    ]
    expanded.__signature__ = Signature(options)  # type: ignore[attr-defined]
    expanded.__annotations__ = {option.name: option.annotation for option in options}
    return expanded


def _caps(
    max_calls: Annotated[
        int | None, Option(metavar="N", help="Pause at this many requests in all, retries included.")
    ] = None,
    max_tokens: Annotated[
        int | None, Option(metavar="N", help="Pause before going past this many tokens in all.")
    ] = None,
    max_cost: Annotated[float | None, Option(metavar="USD", help="Pause before going past this cost in all.")] = None,
) -> Caps:
    return Caps.given(calls=max_calls, tokens=max_tokens, cost=max_cost)


def _settings_with_effort(
    effort: Annotated[
        str | None, Option(metavar="quick|standard|thorough", help="How much reviewing and refining.")
    ] = None,
    assignments: Set = None,
) -> dict[str, object]:
    return with_effort(_settings(assignments), effort)


def _settings(assignments: Set = None) -> dict[str, object]:
    settings: dict[str, object] = {}
    for assignment in assignments or ():
        name, equals, value = assignment.partition("=")
        if not equals:
            raise BadInput(f"--set takes name=value, and got '{assignment}'. An example: --set parallel=4.")
        settings[field_name(name)] = value.strip()
    return settings


def _parameters(parameters: Param = None) -> dict[str, object]:
    values: dict[str, object] = {}
    for assignment in parameters or ():
        name, equals, value = assignment.partition("=")
        if not equals:
            raise BadInput(
                f"--param takes NAME=VALUE, and got '{one_line(assignment)}'. An example: --param company=Acme."
            )
        if values.setdefault(name.strip(), value) != value:
            raise BadInput(f"--param gives '{one_line(name)}' two values. Keep one of them.")
    return values


CapOptions = Annotated[Caps, _caps]
SettingOptions = Annotated[dict[str, object], _settings_with_effort]
SetOptions = Annotated[dict[str, object], _settings]
ParameterOptions = Annotated[dict[str, object], _parameters]


def cap_advice(job: Job) -> str:
    """The words to add to a resume hint if the job stopped at a cap."""
    return " with a higher --max-calls, --max-tokens or --max-cost" if job.is_capped else ""
