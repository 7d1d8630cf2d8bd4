"""Jobs that score results: a model compares two, grades one or reads its fields, or hidden tests are run."""

import asyncio
from contextlib import suppress

from ...design.settings import Settings
from ...documents.attachments import extracted_text
from ...documents.reader_process import Reader
from ...errors import BadInput, StudioError
from ...evals.scoring.grades import AnswerFields, Judgement, RubricGrade, TaskScore
from ...evals.scoring.judge import Answer, Documents, Material, fit_material, grade, judge, read_answer
from ...evals.work.programs import extract_code
from ...execution.verification.checking import pytest_totals
from ...llm.caller import Caller
from ...reserved import Stage
from ...store import Store
from ...store.job_kinds import GradeSpec, HiddenTestsSpec, JudgeSpec
from ...store.job_store import Job
from ...tools.sandbox import bubblewrap
from ...tools.sandbox.pytest_check import run_tests
from ...tools.sandbox.run_python import run_python
from ...tools.tool import ToolContext
from ..job_context import JobContext
from ..sql_run_store import build_of

TEST_FILE = "test_hidden.py"


async def run_judging(context: JobContext, spec: JudgeSpec | GradeSpec) -> None:
    store, job = context.store, context.job
    attempt_id = store.attempts.stage_attempt_id(job.id, Stage.JUDGE)
    clients = context.connect(1)
    model = clients.connections.model_for("agent" if isinstance(spec, GradeSpec) and spec.fields else "observer")
    budgets = clients.connections.budgets(Settings(), [model])
    material = fit_material(await _material(store, job, spec), budgets)
    with Caller(clients, context.journal(attempt_id), budgets.output_tokens).attempt() as caller:
        judgement: Judgement | RubricGrade | AnswerFields
        if isinstance(spec, GradeSpec) and spec.fields:
            judgement = await read_answer(caller, material, spec.fields)
        elif isinstance(spec, GradeSpec):
            judgement = await grade(caller, material, spec.rubric)
        else:
            judgement = await judge(caller, material)
    with store.transaction():
        store.attempts.finish(attempt_id, judgement)
        store.jobs.set_outcome(job.id, judgement)


async def _material(store: Store, job: Job, spec: JudgeSpec | GradeSpec) -> Material:
    """What the judge reads. The attachments are the first run's. Answers from a data set have no run."""
    texts = [spec.answer] if isinstance(spec, GradeSpec) else [spec.first, spec.second]
    builds = [build_of(store, run) if run else None for run in map(store.jobs.find, (job.origin_id, job.source_id))]
    answers = []
    for text, build in zip(texts, builds, strict=False):
        files = {path: store.blobs.get(blob) for path, blob in build.folder().files.items()} if build else {}
        answers.append(Answer(text, await asyncio.to_thread(_texts, files)))
    attachments = builds[0].design.attachments if builds[0] else ()
    return Material(spec.task, answers, {item.name: extracted_text(item, store.blobs) for item in attachments})


def _texts(files: dict[str, bytes]) -> Documents:
    texts: dict[str, str | None] = dict.fromkeys(files)
    with Reader() as reader:
        for path, data in files.items():
            with suppress(BadInput):  # the judgement names each unreadable file
                texts[path] = reader.text_of(path, data)
    return texts


async def run_hidden_tests(context: JobContext, spec: HiddenTestsSpec) -> None:
    """Tests the module that a run wrote, in the sandbox, with tests that no agent saw."""
    if missing := bubblewrap.missing():
        raise StudioError(f"A model's code is tested only in a sandbox. {missing}")
    store, run = context.store, context.store.jobs.find(context.job.origin_id)
    files = dict(build_of(store, run).folder().files) if run else {}
    files[TEST_FILE] = store.blobs.hold(spec.tests.encode())
    if spec.module not in files:
        in_a_folder = next((blob for path, blob in files.items() if path.endswith(f"/{spec.module}")), None)
        files[spec.module] = in_a_folder or store.blobs.hold(extract_code(spec.answer, spec.module).encode())
    outcome = await run_tests(run_python()).run({"files": [TEST_FILE]}, ToolContext(files, (), store.blobs))
    score = TaskScore(score=100 * outcome.ok, note=f"The hidden tests: {pytest_totals(outcome.text)}.")
    store.jobs.set_outcome(context.job.id, score)
