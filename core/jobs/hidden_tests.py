"""A job in which tests that no agent saw are run, in the sandbox, on the module that a run wrote."""

from ..errors import StudioError
from ..evals.work.programs import code_in
from ..execution.verification.checking import totals_of
from ..scoring import TaskScore
from ..store.specs import HiddenTestsSpec
from ..tools import sandbox
from ..tools.pytest_check import run_tests
from ..tools.python import run_python
from ..tools.tool import ToolContext
from .builds import build_of
from .context import JobContext

TESTS = "test_hidden.py"


async def work(context: JobContext, spec: HiddenTestsSpec) -> None:
    if missing := sandbox.missing():
        raise StudioError(f"A model's code is tested only in a sandbox. {missing}")
    store, run = context.store, context.store.jobs.find(context.job.origin_id)
    files = {**(build_of(store, run).folder().files if run else {}), TESTS: store.blobs.hold(spec.tests.encode())}
    if spec.module not in files:
        in_a_folder = next((blob for path, blob in files.items() if path.endswith(f"/{spec.module}")), None)
        files[spec.module] = in_a_folder or store.blobs.hold(code_in(spec.answer, spec.module).encode())
    outcome = await run_tests(run_python()).run({"files": [TESTS]}, ToolContext(files, (), store.blobs))
    score = TaskScore(score=100 * outcome.ok, note=f"The hidden tests: {totals_of(outcome.text)}.")
    store.jobs.set_outcome(context.job.id, score)
