"""Starts an unattended run of a saved team, in this process or in a detached one."""

import json
import subprocess
import sys
import threading
from contextlib import suppress

from autoagents_studio.core.actions.actions import Actions
from autoagents_studio.core.actions.runs.runs import RunOptions
from autoagents_studio.core.errors import StudioError
from autoagents_studio.core.processes import DETACHED
from autoagents_studio.core.text.strings import one_line
from autoagents_studio.core.views import Json, RunSpec
from autoagents_studio.core.warnings import WarningCode

from .mcp_tools import CallTeam
from .options import open_actions


def start_team(actions: Actions, team_id: str, arguments: Json) -> str:
    """Starts the team with the arguments of its MCP tool, and returns the run's id."""
    team = actions.saved_team_runs.saved_team(team_id)
    values = {name: value for name, value in arguments.items() if name != "task"}
    if team.parameters:
        design = actions.saved_team_runs.prepared(
            actions.library.team_for_task(team, team.task), str(arguments.get("task") or ""), values
        )
    else:
        design = actions.library.team_for_task(team, CallTeam.read(arguments).task)
    missing = one_line(", ".join([*team.patterns, *(item.name for item in team.material)]), 200)
    warnings = [WarningCode.RAN_WITHOUT_ATTACHMENTS.of(names=missing)] if missing else []
    options = RunOptions(spec=RunSpec(person="absent", warnings=warnings), caps=actions.configuration.defaults().caps)
    return actions.runs.start(design, options)


def start_in_background(team_id: str, arguments: Json) -> str:
    """Starts the run in its own process, since a client stops its MCP server on disconnect, some after every call."""
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, team_id],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # a client may wait until every process has closed its server's stderr
        **DETACHED,
    )
    assert process.stdin
    assert process.stdout
    with suppress(BrokenPipeError), process.stdin:
        process.stdin.write(json.dumps(arguments).encode())
    with process.stdout:
        answer = json.loads(process.stdout.readline() or "{}")
    threading.Thread(target=process.wait, daemon=True).start()
    if "id" not in answer:
        raise StudioError(answer.get("error") or "The run's process ended as it started. Call the team's own tool.")
    return str(answer["id"])


def _run_in_this_process(team_id: str, arguments: Json) -> None:
    """Prints the run's id, or the error, as one JSON line, then waits for the run to end."""
    try:
        with open_actions() as actions:
            run_id = start_team(actions, team_id, arguments)
            print(json.dumps({"id": run_id}), flush=True)
            actions.headless.wait(run_id)
    except StudioError as error:
        print(json.dumps({"error": str(error)}))


if __name__ == "__main__":
    _run_in_this_process(sys.argv[1], json.load(sys.stdin))
