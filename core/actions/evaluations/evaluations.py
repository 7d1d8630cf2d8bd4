"""Starting and resuming evaluations, and reading their results."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path

from ...design.files import team_file
from ...design.model import Design
from ...disk import refuse_unwritable
from ...evals.experiments import EXPERIMENTS, Experiment
from ...evals.scoring.scores import Row, Score, complete_rows_by_method, share, table
from ...evals.study import AUTOAGENTS, Study
from ...jobs import child_jobs
from ...jobs.child_jobs import SqlPartReader
from ...llm.messages import Json
from ...reports.notices import pause_notice
from ...store.attempt_store import ResultStore
from ...store.job_kinds import EvalSpec, JobKind
from ...store.job_store import Caps, Job
from ...store.votes import VoteStore
from ...tables.writing import write_csv
from ...text.strings import count, one_line
from ...warnings import StudioWarning, WarningCode, for_readers, texts
from ..action_context import ActionContext
from ..output_files import write_output
from ..parent_jobs import delete_with_children, refuse_input_as_output, resume_parent_job, start_parent_job
from ..results.exports import summary
from ..runs.inspection import Inspection
from .eval_orders import refusal_reason


@dataclass(frozen=True)
class Results:
    job: Job
    experiment: Experiment
    study: Study
    rows: list[Row]
    scores: list[Score]
    models: list[str]
    """Several, if the model was changed during the evaluation."""
    refused_tools: dict[str, list[str]]
    """Tool names, by run id."""

    @property
    def breakdown(self) -> dict[str, list[Score]]:
        return self.experiment.breakdown(self.study, complete_rows_by_method(self.rows))

    @property
    def breakdown_tables(self) -> dict[str, list[tuple[str, ...]]]:
        return {title.capitalize(): table(scores, with_ties=False) for title, scores in self.breakdown.items()}

    @property
    def paper(self) -> dict[str, float]:
        return self.experiment.papers_figures(self.study)

    @property
    def row_titles(self) -> dict[str, str]:
        return self.experiment.row_titles(self.study)

    @property
    def ended(self) -> int:
        return sum(row.has_ended for row in self.rows)

    @property
    def unjudged(self) -> list[Row]:
        return [row for row in self.rows if row.status == "unjudged"]

    @property
    def warnings(self) -> list[StudioWarning]:
        """Warnings about how far the scores can be trusted."""
        warnings = list(self.study.warnings)
        if self.models[1:]:
            warnings.append(WarningCode.MODEL_CHANGED.of())
        if self.unjudged:
            tasks = count(len({row.task for row in self.unjudged}), "task")
            warnings.append(WarningCode.JUDGE_FAILED.of(tasks=tasks, detail=self.unjudged[0].note))
        if self.refused_tools:
            tools = sorted(set().union(*self.refused_tools.values()))
            runs = count(len(self.refused_tools), "run")
            names = one_line(", ".join(tools), 200)
            warnings.append(WarningCode.TOOLS_REFUSED.of(runs=runs, tools=names, reason=refusal_reason(tools)))
        return warnings


@dataclass(frozen=True)
class DraftedTeam:
    method: str
    title: str
    design_id: str
    design: Design


class Evaluations:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._store = context.store

    def find(self, eval_id: str) -> Job:
        return self._context.job_of_kind(eval_id, JobKind.EVAL, "evaluation", "eval list")

    def listed(self, limit: int | None = 20, offset: int = 0) -> tuple[list[Job], int]:
        return self._context.jobs_of_kind(JobKind.EVAL, "", limit, offset)

    def start(self, study: Study, caps: Caps) -> str:
        return start_parent_job(self._context, study, EvalSpec(experiment=study.experiment, about=study.about), caps)

    def resume(self, eval_id: str, caps: Caps | None = None) -> None:
        """Also retries child jobs whose failure was not the method's, even if the evaluation is done."""
        resume_parent_job(self._context, self.find(eval_id), caps)

    def outage(self, eval_id: str) -> str:
        """Returns a warning if child jobs failed because the endpoint did not reply. Resuming retries them."""
        failed = self._store.jobs.where(parent_id=self.find(eval_id).id, status="failed")
        unanswered = [
            job for job in failed if not child_jobs.judges_runs(job) and child_jobs.failed_by_outage(self._store, job)
        ]
        if not unanswered:
            return ""
        opening = f"The endpoint gave no reply in {count(len(unanswered), 'run')}, so the scores are unfair."
        return f"{opening} {unanswered[0].error}"

    def delete(self, eval_id: str) -> None:
        """Also deletes its runs. Designs that it drafted stay in the Library."""
        delete_with_children(self._context, self.find(eval_id))

    def results(self, eval_id: str) -> Results:
        job = self.find(eval_id)
        study, jobs = child_jobs.load_plan(self._store, eval_id, Study), self._store.jobs.where(parent_id=eval_id)
        experiment, reader = EXPERIMENTS[study.experiment], SqlPartReader(self._store, job, jobs)
        refused = ResultStore(self._store.database).refused_tools(eval_id)
        rows = [_with_refusals(row, refused) for case in study.cases for row in experiment.rows(study, case, reader)]
        models = sorted({part.model for part in jobs if part.status == "done" and part.model}) or [job.model]
        return Results(
            job, experiment, study, rows, experiment.scores(study, complete_rows_by_method(rows)), models, refused
        )

    def drafted(self, eval_id: str) -> list[DraftedTeam]:
        """The teams of an experiment that only drafts, as the Planner left them."""
        study, designs = child_jobs.load_plan(self._store, self.find(eval_id).id, Study), self._store.designs
        jobs = {
            job.part_key: job for job in self._store.jobs.where(parent_id=eval_id, kind=JobKind.DRAFT, status="done")
        }
        teams = []
        for part in EXPERIMENTS[study.experiment].all_parts(study):
            if part.arm and (job := jobs.get(part.key)):
                last = next(stamp for stamp in designs.history(job.design_id) if stamp.created <= job.updated)
                design = designs.version(job.design_id, last.number).design
                teams.append(DraftedTeam(part.arm.name, part.arm.title, job.design_id, design))
        return teams

    def votes(self, results: Results) -> dict[Row, str | None]:
        """Returns the user's vote on each blind pair: the winning run, empty for a tie, or None if there is none."""
        runs = self._store.jobs.where(parent_id=results.job.id, kind=JobKind.RUN, status="done")
        done = {run.id for run in runs}
        pairs = [row for row in results.rows if {row.run, row.rival_run} <= done]
        votes = VoteStore(self._store.database)
        blind = [row for row in pairs if not votes.was_revealed(self._context.user, row.run, row.rival_run)]
        return {row: votes.winner(self._context.user, row.run, row.rival_run) for row in blind}

    def voted_scores(self, results: Results) -> list[Score]:
        votes = {row: winner for row, winner in self.votes(results).items() if winner is not None}
        return [
            share(f"{name}-by-you", f"{title}, judged by you", sum(won), len(won))
            for name, title in results.row_titles.items()
            if (won := [winner == row.run for row, winner in votes.items() if row.method == name])
        ]

    def score_table(self, results: Results) -> list[tuple[str, ...]]:
        """Returns a header and rows of text, including the scores from the user's votes."""
        return table([*results.scores, *self.voted_scores(results)], results.experiment.compares_pairs)

    def report(self, eval_id: str) -> Json:
        """Returns the JSON report documented in docs/evaluation.md."""
        results = self.results(eval_id)
        job, study = results.job, results.study
        return summary(job) | {
            "experiment": study.experiment,
            "model": ", ".join(results.models),
            "error": job.error or None,
            "notice": pause_notice(job) or None,
            "about": study.about,
            "warnings": list(filter(None, [*texts(results.warnings), job.status == "done" and self.outage(eval_id)])),
            "methods": [asdict(score) for score in (*results.scores, *self.voted_scores(results))],
            "breakdown": {title: list(map(asdict, scores)) for title, scores in results.breakdown.items()},
            "paper": dict(results.paper),
            "teams": {
                "With observers" if team.method == AUTOAGENTS else team.title: team_file.to_dict(team.design)
                for team in self.drafted(eval_id)
            },
            "rows": [asdict(row) for row in results.rows],
        }

    def refuse_bad_output_file(self, eval_id: str, file: Path | None) -> None:
        refuse_unwritable(file, as_file=True)
        refuse_input_as_output(self._context, self.find(eval_id).id, file)

    def write(self, eval_id: str, file: Path) -> None:
        finished = [
            (str(row.task), row.title, row.method) for row in self.results(eval_id).rows if row.status == "done"
        ]
        write_output(self._context, eval_id, {file: self.csv(eval_id)}, finished)

    def csv(self, eval_id: str) -> bytes:
        columns = ("task", "title", "method", "status", "score", "note", "calls", "tokens", "cost", "run", "rival_run")
        results, runs = (
            self.results(eval_id),
            self._store.jobs.where(parent_id=eval_id, kind=JobKind.RUN, status="done"),
        )
        delivered = {run.id: Inspection(self._context).delivery(run.id) for run in runs}
        texts = {id_: (one.result, " ".join(for_readers(one.warnings))) for id_, one in delivered.items()}
        rows = ([*(getattr(row, name) for name in columns), *texts.get(row.run, ("", ""))] for row in results.rows)
        return write_csv([(*columns, "result", "warnings"), *([_cell(value) for value in row] for row in rows)])


def about(evaluation: Job) -> str:
    return evaluation.spec_as(EvalSpec).about


def _with_refusals(row: Row, refused: dict[str, list[str]]) -> Row:
    tools = ", ".join(refused.get(row.run, ()))
    return replace(row, note=f"{row.note} Calls of {tools} were refused.".strip()) if tools else row


def _cell(value: object) -> str:
    return "" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)
