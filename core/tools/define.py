"""Making a tool from a function, so that bad arguments and failures reach the agent as text."""

import logging
from collections.abc import Awaitable, Callable, Collection, Mapping

from ..errors import BadInput, StudioError
from ..llm.messages import Json
from .tool import Outcome, Tool, Workspace

Run = Callable[[Json, Workspace], Awaitable[Outcome]]

log = logging.getLogger(__name__)


def define(
    name: str,
    description: str,
    function: Callable[..., Awaitable[Outcome]],
    parameters: Mapping[str, str],
    optional: Collection[str] = (),
) -> Tool:
    """`function` takes the workspace, and by keyword the `parameters`, which map a name to `string` or `integer`."""
    required = [parameter for parameter in parameters if parameter not in optional]

    async def run(arguments: Json, workspace: Workspace) -> Outcome:
        given = {key: value for key, value in arguments.items() if value is not None}
        faults = [f"'{key}' is missing" for key in required if key not in given]
        faults += [f"there is no argument '{key}'" for key in given if key not in parameters]
        if faults:
            raise BadInput(f"Bad arguments: {', '.join(faults)}. {name} takes {', '.join(parameters) or 'none'}.")
        return await function(workspace, **{key: _typed(key, given[key], parameters[key]) for key in given})

    properties = {parameter: {"type": kind} for parameter, kind in parameters.items()}
    return Tool(name, description, {"type": "object", "properties": properties, "required": required}, caught(run))


def caught(run: Run) -> Run:
    async def safely(arguments: Json, workspace: Workspace) -> Outcome:
        try:
            return await run(arguments, workspace)
        except StudioError as error:
            return Outcome(text=str(error), ok=False)
        except Exception as error:
            log.debug("A tool failed", exc_info=True)
            return Outcome(text=f"The tool failed: {error or type(error).__name__}", ok=False)

    return safely


def _typed(key: str, value: object, kind: str) -> str | int:
    """Models write 3 for "3" and the reverse, and either is clear enough."""
    if kind == "integer":
        try:
            return int(str(value))
        except ValueError:
            raise BadInput(f"Bad arguments: '{key}' must be a whole number.") from None
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise BadInput(f"Bad arguments: '{key}' must be a string.")
    # JSON can spell half of a surrogate pair, which no file or database takes.
    return str(value).encode(errors="replace").decode()
