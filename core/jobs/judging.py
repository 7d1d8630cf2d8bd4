"""A job in which a model judges two results against each other, or one against a rubric."""

import asyncio
from contextlib import suppress

from ..design.settings import Settings
from ..errors import BadInput
from ..evals.judge import grade, judge, read_answer
from ..evals.material import Answer, Documents, Material, fitted
from ..llm.caller import Caller
from ..reserved import Stage
from ..scoring import AnswerFields, Judgement, RubricGrade
from ..store import Store
from ..store.jobs import Job
from ..store.specs import GradeSpec, JudgeSpec
from ..tools.attachments import shown
from ..tools.reader import Reader
from .builds import build_of
from .context import JobContext


async def work(context: JobContext, spec: JudgeSpec | GradeSpec) -> None:
    store, job = context.store, context.job
    attempt_id = store.attempts.of_stage(job.id, Stage.JUDGE)
    clients = context.connect(1)
    model = clients.connections.model_for("agent" if isinstance(spec, GradeSpec) and spec.fields else "observer")
    budgets = clients.connections.budgets(Settings(), [model])
    material = fitted(await _material(store, job, spec), budgets)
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
    """The task and its attachments are the first run's. Answers from a data set come from no run."""
    texts = [spec.answer] if isinstance(spec, GradeSpec) else [spec.first, spec.second]
    builds = [build_of(store, run) if run else None for run in map(store.jobs.find, (job.origin_id, job.source_id))]
    answers = []
    for text, build in zip(texts, builds, strict=False):
        files = {path: store.blobs.get(blob) for path, blob in build.folder().files.items()} if build else {}
        answers.append(Answer(text, await asyncio.to_thread(_texts, files)))
    attachments = builds[0].design.attachments if builds[0] else ()
    return Material(spec.task, answers, {item.name: shown(item, store.blobs) for item in attachments})


def _texts(files: dict[str, bytes]) -> Documents:
    texts: dict[str, str | None] = dict.fromkeys(files)
    with Reader() as reader:
        for path, data in files.items():
            with suppress(BadInput):  # the judgement names each file that stays without a text
                texts[path] = reader.text_of(path, data)
    return texts
