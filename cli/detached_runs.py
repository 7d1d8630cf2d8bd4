"""Starting an unattended run of a saved team, in this process or in one that outlives it."""

import json
import subprocess
import sys
import threading
from contextlib import suppress

from autoagents_studio.core.actions.actions import Actions
from autoagents_studio.core.actions.runs.runs import RunOptions
from autoagents_studio.core.errors import StudioError
from autoagents_studio.core.text.strings import one_line
from autoagents_studio.core.views import Json, RunSpec
from autoagents_studio.core.warnings import WarningCode

from .mcp_tools import CallTeam
from .options import opened


def start_team(actions: Actions, team_id: str, given: Json) -> str:
    """`given` are the arguments of the team's tool."""
    team, values = actions.using.saved_team(team_id), {name: value for name, value in given.items() if name != "task"}
    if team.parameters:
        design = actions.using.prepared(team, str(given.get("task") or ""), values)
    else:
        design = actions.library.team_on(team, CallTeam.read(given).task)
    lacking = one_line(", ".join(item.name for item in team.attachments if item not in design.attachments), 200)
    warnings = [WarningCode.RAN_WITHOUT_ATTACHMENTS.of(names=lacking)] if lacking else []
    options = RunOptions(spec=RunSpec(person="absent", warnings=warnings), caps=actions.configuration.defaults().caps)
    return actions.runs.start(design, options)


def start_in_background(team_id: str, given: Json) -> str:
    """A client ends its MCP server with the connection, some after every call. So the run gets a process of its own."""
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, team_id],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # a client may wait until nobody holds its server's stderr
        start_new_session=True,
    )
    assert process.stdin
    assert process.stdout
    with suppress(BrokenPipeError), process.stdin:
        process.stdin.write(json.dumps(given).encode())
    with process.stdout:
        answer = json.loads(process.stdout.readline() or "{}")
    threading.Thread(target=process.wait, daemon=True).start()
    if "id" not in answer:
        raise StudioError(answer.get("error") or "The run's process ended as it started. Call the team's own tool.")
    return str(answer["id"])


def _run_in_this_process(team_id: str, given: Json) -> None:
    """Prints the run's id as soon as it has one, or else why there is none."""
    try:
        with opened() as actions:
            run_id = start_team(actions, team_id, given)
            print(json.dumps({"id": run_id}), flush=True)
            actions.headless.wait(run_id)
    except StudioError as error:
        print(json.dumps({"error": str(error)}))


if __name__ == "__main__":
    _run_in_this_process(sys.argv[1], json.load(sys.stdin))
