"""Answers questions about a run from its memory and its files, without changing the run."""

from dataclasses import dataclass

from ...design.model import Design
from ...errors import BadInput
from ...reports.result_warnings import answer_warnings
from ...store.job_kinds import AnswerAboutRun, JobKind, QuestionSpec
from ...store.job_store import Job
from ...text.markdown import Marks
from ...warnings import StudioWarning
from ..action_context import ActionContext
from ..model_problems import refuse_unpriced
from ..runs.inspection import Inspection
from ..runs.runs import Runs

MAX_CHARACTERS = 10_000
MAX_LISTED = 20


@dataclass(frozen=True)
class AskedQuestion:
    job: Job
    question: str
    answer: str | None
    marks: Marks
    warnings: list[StudioWarning]


class Questions:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._store = context.store
        self._runs = Runs(context)

    def ask(self, run_id: str, question: str) -> str:
        """Returns the id of the job that answers."""
        run, caps = self._runs.find(run_id), self._store.preferences.defaults().caps
        if not question.strip():
            raise BadInput("The question is empty. Type what you want to know about the result.")
        if len(question) > MAX_CHARACTERS:
            raise BadInput(
                f"The question has {len(question):,} characters, and the limit is {MAX_CHARACTERS:,}. Shorten it."
            )
        if not self._store.attempts.finished(run.id):
            raise BadInput("No step of this run has finished, so there is nothing to ask about yet.")
        refuse_unpriced(self._context, Design(), caps)
        spec, endpoint = QuestionSpec(question=question.strip()), self._store.preferences.endpoint().address
        with self._store.transaction():
            job_id = self._store.jobs.create(self._context.user, "Question", spec, origin_id=run.id, endpoint=endpoint)
            self._store.jobs.set_caps(job_id, caps)
        self._context.runner.start(job_id)
        return job_id

    def about(self, run_id: str) -> list[AskedQuestion]:
        """Returns the latest questions about the run, newest first."""
        where = {"kind": JobKind.QUESTION, "origin_id": self._runs.find(run_id).id, "owner": self._context.user}
        return [self.find(job.id) for job in self._store.jobs.where(MAX_LISTED, **where) if job.status != "cancelled"]

    def find(self, job_id: str) -> AskedQuestion:
        job = self._context.with_actual_status(self._context.job(job_id))
        question = job.spec_as(QuestionSpec).question
        if not isinstance(answer := job.outcome, AnswerAboutRun):
            return AskedQuestion(job, question, None, Marks(), [])
        run_warnings = Inspection(self._context).delivery(job.origin_id).warnings
        marks = Marks(passages=answer.passages, figures=answer.result.figures_to_check or ())
        return AskedQuestion(job, question, answer.result.output, marks, answer_warnings(answer.result, run_warnings))
