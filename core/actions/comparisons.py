"""Did the team beat one call? Setting two runs side by side, for the person or a model to judge."""

from ..design.model import Agent, Design, Step
from ..errors import BadInput
from ..evals.baselines import BASELINES, SINGLE_CALL
from ..reserved import STAND_IN_AGENT
from ..scoring import Judgement
from ..store.jobs import Job
from ..store.specs import JobKind, JudgeSpec, RunSpec
from ..values import fingerprint
from .context import ActionContext
from .inspection import Inspection
from .runs import RunOptions, Runs


def baseline_design(design: Design, method: str) -> Design:
    """The same task and attachments, as the one step by which a baseline is shown."""
    title = BASELINES[method].title
    step = Step(id="answer", title=title, instruction="Do the task.", agents=(STAND_IN_AGENT,))
    return design.but(agents=[Agent(id=STAND_IN_AGENT, name=title)], steps=[step])


class Comparisons:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._store = context.store
        self._runs = Runs(context)

    def single_call_of(self, run_id: str) -> str | None:
        children = self._store.jobs.where(
            parent_id=self._runs.find(run_id).id, kind=JobKind.RUN, owner=self._context.user
        )
        return next((job.id for job in children if job.is_baseline and job.status != "cancelled"), None)

    def start_single_call(self, run_id: str) -> str:
        if earlier := self.single_call_of(run_id):
            return earlier
        run = self._runs.find(run_id)
        if run.is_baseline:
            raise BadInput("This run is a single call already. Compare it with a team's run.")
        design = baseline_design(self._store.designs.head(run.design_id).design, SINGLE_CALL)
        options = RunOptions(spec=RunSpec(method=SINGLE_CALL))
        with self._store.transaction():
            single = self._runs.record(design, options, None, (), "", f"Single call: {run.title}")
            self._store.jobs.change(single, parent_id=run_id)
        self._context.runner.start(single)
        return single

    def blind_order(self, one: str, other: str) -> tuple[str, str]:
        """The same on every visit, and no hint of which is which."""
        first, second = sorted((one, other), key=lambda id_: fingerprint(id_, sorted((one, other))))
        return first, second

    def vote(self, one: str, other: str, winner: str) -> None:
        """`winner` is one of the two, or empty for a tie."""
        if one == other or winner not in (one, other, ""):
            raise BadInput("A vote is between two different runs, and for one of them. Choose two runs.")
        self._store.jobs.vote(self._context.user, self._runs.find(one).id, self._runs.find(other).id, winner)

    def voted(self, one: str, other: str) -> str | None:
        return self._store.jobs.voted(self._context.user, one, other)

    def ask_judge(self, first: str, second: str) -> str:
        results = [Inspection(self._context).delivery(id_).result for id_ in (first, second)]
        if results[0] is None or results[1] is None:
            raise BadInput("Both runs need a result before they can be judged. Let them finish.")
        if (earlier := self.judging(first, second)) and earlier[0].is_active:
            return earlier[0].id
        task = self._store.designs.head(self._runs.find(first).design_id).design.task
        spec = JudgeSpec(task=task, first=results[0], second=results[1])
        endpoint = self._store.preferences.endpoint().address
        job_id = self._store.jobs.create(
            self._context.user, "Judge", spec, parent_id=first, source_id=second, endpoint=endpoint
        )
        self._context.runner.start(job_id)
        return job_id

    def judging(self, one: str, other: str) -> tuple[Job, Judgement | None] | None:
        """The latest judging of the pair. The job's `parent_id` is the run that the judgement calls first."""
        jobs = [
            job
            for first, second in ((one, other), (other, one))
            for job in self._store.jobs.where(
                1, kind=JobKind.JUDGE, owner=self._context.user, parent_id=first, source_id=second
            )
        ]
        if not jobs:
            return None
        job = self._context.with_actual_status(max(jobs, key=lambda job: job.created))
        return job, job.outcome if isinstance(job.outcome, Judgement) else None
