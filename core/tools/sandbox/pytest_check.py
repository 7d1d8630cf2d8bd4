"""Running the tests that a step's check names, so that nothing an agent wrote decides how they run."""

from dataclasses import replace
from pathlib import Path, PurePosixPath

from ...documents.paths import ATTACHMENTS, clean
from ...errors import BadInput
from ...llm.messages import Json
from ...text.strings import fold
from ..tool import Outcome, Tool, ToolContext, errors_as_text
from .run_python import EXIT_STATUS, run_program

RUN_TESTS = "run_tests"
PROGRAM = Path(__file__).with_name("run_pytest.py")


def run_tests(run_python: Tool) -> Tool:
    """Runs a `tests` check, and is never offered to agents. It shares `run_python`'s approval and keeps no changes."""
    return replace(run_python, name=RUN_TESTS, run=errors_as_text(_run), has_side_effects=False)


async def _run(arguments: Json, context: ToolContext) -> Outcome:
    attached = {fold(item.name): item for item in context.attachments if item.original}
    files = {path: blob for path, blob in context.files.items() if fold(PurePosixPath(path).name) != "conftest.py"}
    tests = []
    for name in map(clean, arguments["files"]):
        if attachment := attached.get(fold(name)) or attached.get(fold(name).removeprefix(f"{ATTACHMENTS}/")):
            name = attachment.name
            files = {path: blob for path, blob in files.items() if fold(path) != fold(name)}
            files[name] = attachment.original
        elif name not in files:
            raise BadInput(f"There is no file {name}, so its tests were not run.")
        tests.append(name)
    code = f"{PROGRAM.read_text(encoding='utf-8')}\nsys.exit(main({tests!r}))\n"
    outcome = await run_program(replace(context, files=files), code, isolated=True)
    return Outcome(text=outcome.text.rpartition(f"\n{EXIT_STATUS}")[0] or outcome.text, ok=outcome.ok)
