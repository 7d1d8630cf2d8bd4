"""Starting evaluations, letting them go on, and reading their results."""

from dataclasses import asdict, dataclass

from ..design import team_file
from ..design.model import Design
from ..design.sheets import write_csv
from ..errors import BadInput, NotFound
from ..evals.experiments import EXPERIMENTS, Experiment
from ..evals.scores import Row, Score, of_whole_tasks, share, table
from ..evals.study import Study
from ..jobs import parts
from ..llm.halts import Paused
from ..llm.messages import Json
from ..store.jobs import Caps, Ending, Job
from ..store.specs import EvalSpec, JobKind
from ..text import count, one_line
from .context import ActionContext
from .control import Control
from .eval_rows import SqlPartReader
from .exports import summary
from .notices import pause_notice
from .runs import Runs


@dataclass(frozen=True)
class Results:
    job: Job
    experiment: Experiment
    study: Study
    rows: list[Row]
    scores: list[Score]
    models: list[str]
    """More than one, if the model was changed on the way."""

    @property
    def paper(self) -> dict[str, float]:
        return self.experiment.papers_figures(self.study)

    @property
    def row_titles(self) -> dict[str, str]:
        return self.experiment.row_titles(self.study)

    @property
    def ended(self) -> int:
        return sum(row.score is not None for row in self.rows)


@dataclass(frozen=True)
class Drafted:
    title: str
    design_id: str
    design: Design


class Evaluations:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._store = context.store

    def find(self, eval_id: str) -> Job:
        job = self._store.jobs.find(eval_id) if eval_id.isalnum() else None
        if job is None or job.kind is not JobKind.EVAL or job.owner != self._context.user:
            raise NotFound(f"There is no evaluation {one_line(eval_id, 40)!r}. It may have been deleted.", "eval list")
        return self._context.with_actual_status(job)

    def listed(self, limit: int | None = 20, offset: int = 0) -> tuple[list[Job], int]:
        """One page, newest first, and how many there are in all."""
        page, total = self._store.jobs.search(self._context.user, JobKind.EVAL, "", limit, offset)
        return [self._context.with_actual_status(job) for job in page], total

    def start(self, study: Study, caps: Caps) -> str:
        store, endpoint = self._store, self._store.preferences.endpoint()
        self._refuse_unpriced(study, caps)
        with store.transaction():
            spec, model = EvalSpec(experiment=study.experiment), endpoint.model_for("agent")
            eval_id = store.jobs.create(self._context.user, study.title, spec, endpoint=endpoint.address, model=model)
            store.jobs.set_caps(eval_id, caps)
            parts.save_study(store, eval_id, study)
        self._context.runner.start(eval_id)
        return eval_id

    def resume(self, eval_id: str, caps: Caps | None = None) -> None:
        """Parts that failed for want of a reply are tried again, even where the evaluation is done."""
        job = self.find(eval_id)
        if job.status == "cancelled":
            raise BadInput("This evaluation was cancelled, so it cannot go on. Start another from the task it reached.")
        self._refuse_unpriced(parts.study_of(self._store, eval_id), caps or job.caps)
        self._store.preferences.endpoint()  # if it cannot be used, a done evaluation must stay done
        if job.status == "done":
            self._store.jobs.end(eval_id, Ending("paused", pause_cause=Paused.cause))
        Control(self._context).resume(eval_id, caps=caps)

    def outage(self, eval_id: str) -> str:
        """A warning if parts failed for want of a reply. Resuming tries them again."""
        failed = self._store.jobs.where(eval_id=self.find(eval_id).id, status="failed")
        if not (unanswered := [job for job in failed if parts.met_outage(self._store, job)]):
            return ""
        opening = f"The endpoint gave no reply in {count(len(unanswered), 'run')}, so the scores are unfair."
        return f"{opening} {unanswered[0].error}"

    def delete(self, eval_id: str) -> None:
        """With its runs. Designs that it drafted stay in the Library."""
        Control(self._context).stop(self.find(eval_id).id)
        jobs = self._store.jobs.where(eval_id=eval_id)
        with self._store.transaction():
            for run in (job for job in jobs if job.kind is JobKind.RUN):
                self._store.designs.delete(run.design_id)
            self._store.jobs.delete(eval_id)
        for job_id in (eval_id, *(job.id for job in jobs)):
            self._context.runner.forget(job_id)
        self._store.blobs.sweep()

    def results(self, eval_id: str) -> Results:
        job = self.find(eval_id)
        study, jobs = parts.study_of(self._store, eval_id), self._store.jobs.where(eval_id=eval_id)
        experiment, reader = EXPERIMENTS[study.experiment], SqlPartReader(self._store, job, jobs)
        rows = [row for case in study.cases for row in experiment.rows(study, case, reader)]
        models = sorted({part.model for part in jobs if part.status == "done"}) or [job.model]
        return Results(job, experiment, study, rows, experiment.scores(study, of_whole_tasks(rows)), models)

    def drafted(self, eval_id: str) -> list[Drafted]:
        """The teams of an experiment that only drafts, as the Planner left them."""
        study, designs = parts.study_of(self._store, self.find(eval_id).id), self._store.designs
        jobs = {job.part_key: job for job in self._store.jobs.where(eval_id=eval_id, kind=JobKind.DRAFT, status="done")}
        teams = []
        for part in EXPERIMENTS[study.experiment].all_parts(study):
            if part.arm and (job := jobs.get(part.key)):
                last = next(stamp for stamp in designs.history(job.design_id) if stamp.created <= job.updated)
                title = "With observers" if part.arm.design.settings.review_rounds else "Without observers"
                teams.append(Drafted(title, job.design_id, designs.version(job.design_id, last.number).design))
        return teams

    def votes(self, results: Results) -> dict[Row, str | None]:
        """For each pair with two answers, the run that the person chose: empty for a tie, None if they have not."""
        runs = self._store.jobs.where(eval_id=results.job.id, kind=JobKind.RUN, status="done")
        done = {run.id for run in runs}
        pairs = [row for row in results.rows if {row.run, row.rival_run} <= done]
        return {row: self._store.jobs.voted(self._context.user, row.run, row.rival_run) for row in pairs}

    def voted_scores(self, results: Results) -> list[Score]:
        votes = {row: winner for row, winner in self.votes(results).items() if winner is not None}
        return [
            share(f"{name}-by-you", f"{title}, judged by you", sum(won), len(won))
            for name, title in results.row_titles.items()
            if (won := [winner == row.run for row, winner in votes.items() if row.method == name])
        ]

    def score_table(self, results: Results) -> list[tuple[str, ...]]:
        """As text under a header, with the scores from the person's votes."""
        return table([*results.scores, *self.voted_scores(results)], results.experiment.compares_pairs)

    def report(self, eval_id: str) -> Json:
        """The form that docs/evaluation.md promises."""
        results = self.results(eval_id)
        job, study = results.job, results.study
        return summary(job) | {
            "experiment": study.experiment,
            "model": ", ".join(results.models),
            "error": job.error or None,
            "notice": pause_notice(job) or None,
            "methods": [asdict(score) for score in (*results.scores, *self.voted_scores(results))],
            "paper": results.paper,
            "teams": {team.title: team_file.to_dict(team.design) for team in self.drafted(eval_id)},
            "rows": [asdict(row) for row in results.rows],
        }

    def csv(self, eval_id: str) -> bytes:
        columns = ("task", "title", "method", "status", "score", "note", "calls", "tokens", "cost", "run", "rival_run")
        rows = ([getattr(row, name) for name in columns] for row in self.results(eval_id).rows)
        return write_csv([columns, *([_cell(value) for value in row] for row in rows)])

    def _refuse_unpriced(self, study: Study, caps: Caps) -> None:
        for design in [arm.design for arm in study.arms] or [Design()]:
            Runs(self._context).refuse_unpriced(design, caps)


def _cell(value: object) -> str:
    return "" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)
