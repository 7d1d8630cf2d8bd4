"""Starting and resuming the improvement of a team, and reading its results."""

from dataclasses import asdict, dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from ...batches.parent_plan import Case
from ...design.model import Design
from ...design.parameters import values_of
from ...design.settings import with_effort
from ...drafting.findings import TriedChange
from ...errors import BadInput
from ...evals.experiments.user_cases import UserCases
from ...evals.improving.candidates import Candidate, EndedSearch, Suggestion, editable_texts, with_texts
from ...evals.scoring.scores import Row, Score, mean_score
from ...evals.study import Study
from ...jobs.kinds.candidate_runs import CandidateRuns
from ...llm.messages import Json
from ...reports.notices import pause_notice
from ...spending import study_estimate
from ...spending.estimate import Estimate
from ...store.job_kinds import ImprovementSpec, JobKind
from ...store.job_store import Caps, Job
from ...text.strings import count, fold, one_line
from ...values import fingerprint
from ...warnings import StudioWarning
from ..action_context import ActionContext
from ..parent_jobs import delete_with_children, resume_parent_job, start_parent_job
from ..results.exports import Exports, summary
from .eval_orders import EvalOrder, EvalOrders

ENDINGS = {
    "tries": "",
    "perfect": "It ended once every one of those cases was right.",
    "cap": "It ended early, to keep within the cap. To search further, start another with a higher one.",
}
MIN_CASES = 10
HELD_OUT_SHARE = 0.4
DEFAULT_TRIES, MAX_TRIES = 6, 100
MAX_TEXTS = 200
"""The limit on a team's editable texts: a model picks one, and providers limit the choices in a schema."""


@dataclass(frozen=True)
class Improvement:
    job: Job
    team: Design
    """The team, with any proposed changes applied."""
    team_id: str
    """The design in the Library that gets the findings. Empty for a team file."""
    searched: int
    tried: list[Job]
    """The jobs that made suggestions, in order."""
    search: EndedSearch | None
    before: list[Row]
    after: list[Row]
    """`before` and `after` cover the held-out cases. `after` is empty unless the search found a better team."""
    findings: list[TriedChange]

    @property
    def score_before(self) -> Score | None:
        return _score(self.before, self.before)

    @property
    def score_of_best(self) -> Score | None:
        return _score(self.after, self.before)

    @property
    def suggestions(self) -> list[Suggestion | str]:
        """Each suggestion, or the reason why the model failed to make it."""
        ended = [job for job in self.tried if job.has_ended]
        return [job.outcome if isinstance(job.outcome, Suggestion) else job.error or "It was stopped." for job in ended]

    @property
    def stage(self) -> str:
        """The progress message of an unfinished improvement."""
        rows = self.after if self.search else self.before
        if self.search or not self.score_before:
            whose = "the best team that was found" if self.search else "the team as it is"
            return f"Scoring {whose}: {sum(row.has_ended for row in rows)} of {count(len(rows), 'case')}"
        tries = self.job.spec_as(ImprovementSpec).tries
        return (
            f"Trying change {len(self.tried)} of at most {tries}" if self.tried else "Looking for cases that fall short"
        )

    @property
    def verdict(self) -> str:
        """The conclusion of a finished improvement."""
        if not (failed := [row for row in (*self.before, *self.after) if row.status == "failed"]):
            return self._comparison
        runs = f"{len(failed):,} of the {count(len(self.before) + len(self.after), 'run')} on those cases"
        return f"{self._comparison} A run that fails scores 0, and {runs} did. {one_line(failed[0].note, 300)}"

    @property
    def _changes_tried(self) -> int:
        return sum(isinstance(one, Suggestion) for one in self.suggestions)

    @property
    def _comparison(self) -> str:
        before, best = self.score_before, self.score_of_best
        assert before
        unseen = f"the {count(before.n, 'case')} that the search never saw"
        if not best:
            why = "No change helped" if self._changes_tried else "No change was tried"
            return f"{why}, so nothing is proposed. The team scores {before.score:.0f}% on {unseen}."
        scores = f"On {unseen}, the team scores {before.score:.0f}% as it was, and {best.score:.0f}% with the changes."
        if not self.findings:
            return f"{scores} That is no gain, so nothing is proposed."
        if (interval := best.change_interval) and interval[0] <= 0:
            return f"{scores} With so few cases, that gain may be chance."
        return scores

    @property
    def about_search(self) -> str:
        tried = f"The search tried {count(self._changes_tried, 'change')}, on {count(self.searched, 'other case')}."
        failed = len(self.suggestions) - self._changes_tried
        unusable = f"The model gave no usable one {count(failed, 'time')}." * bool(failed)
        return " ".join(filter(None, [tried, unusable, ENDINGS[self.search.ended_by] if self.search else ""]))

    def report(self) -> Json:
        """Returns the JSON report documented in docs/improving.md."""
        before, best, is_done = self.score_before, self.score_of_best, self.job.status == "done"
        after = (best if self.findings else before) if is_done else None
        return summary(self.job) | {
            "error": self.job.error or None,
            "notice": self.verdict if is_done else pause_notice(self.job) or None,
            "before": before and before.score,
            "after": after and after.score,
            "change_interval": after and after.change_interval,
            "changes": [_change(finding) for finding in self.findings],
            "tries": len(self.tried),
            "ended_by": self.search and self.search.ended_by,
            "held_out": {"before": list(map(asdict, self.before)), "after": list(map(asdict, self.after))},
        }


def _score(rows: list[Row], reference: list[Row]) -> Score | None:
    is_complete = rows and all(row.score is not None for row in (*rows, *reference))
    return mean_score("", "", rows, reference) if is_complete else None


def _change(finding: TriedChange) -> Json:
    evidence = finding.evidence
    return {
        "problem": finding.problem,
        "evidence": evidence.summary,
        "edits": [change.model_dump(include={"summary", "field", "before", "after"}) for change in evidence.changes],
        "cases": [case.model_dump() for case in evidence.moved],
    }


@dataclass(frozen=True)
class ImprovementPlan:
    team: Design
    team_id: str
    study: Study
    spec: ImprovementSpec
    warnings: list[StudioWarning]


class Improvements:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._store = context.store

    def plan(self, order: EvalOrder, tries: int = DEFAULT_TRIES) -> ImprovementPlan:
        """Plans the improvement of the order's single team. Raises `BadInput` for any problem detectable up front."""
        (team,), orders = order.teams, EvalOrders(self._context)
        if find_spec("gepa") is None:
            raise BadInput(
                "Improving a team needs the package gepa, which is for Python 3.11 to 3.14. Use one of those."
            )
        if not 1 <= tries <= MAX_TRIES:
            raise BadInput(f"It can try 1 to {MAX_TRIES} changes, not {tries:,}. Choose a number in that range.")
        if (texts := len(editable_texts(team.design))) > MAX_TEXTS:
            raise BadInput(f"The team has {texts:,} texts to choose from, and the limit is {MAX_TEXTS}. Split it.")
        study = orders.study(replace(order, experiment=UserCases.name, methods=()))
        # Cases with the same input stay on one side of the split, so that no held-out case leaks into the search.
        inputs = {case.number: _input_hash(case, team.design) for case in study.cases}
        if len(distinct := sorted(set(inputs.values()))) < MIN_CASES:
            different = "different " * (len(distinct) < len(inputs))
            raise BadInput(
                f"You gave {count(len(distinct), f'{different}case')}, and it takes "
                f"at least {MIN_CASES}: some to search on, and others to score what is found. Add more."
            )
        held_out = set(distinct[: round(len(distinct) * HELD_OUT_SHARE)])
        spec = ImprovementSpec(tries=tries, held_out=[number for number, given in inputs.items() if given in held_out])
        settings = team.design.settings.overridden(with_effort(order.settings, order.effort))
        study = study.but(arms=study.arms[-1:], title=team.title, parallel=settings.parallel)
        return ImprovementPlan(team.design.but(settings=settings), team.id, study, spec, orders.warnings(order, study))

    def estimate(self, plan: ImprovementPlan) -> Estimate:
        connections = self._store.preferences.connections()
        return study_estimate.estimate_improvement(plan.study, plan.spec.held_out, plan.spec.tries, connections)

    def start(self, plan: ImprovementPlan, caps: Caps) -> str:
        store, user = self._store, self._context.user
        with store.transaction():
            design_id = store.designs.create(user, "run", plan.study.title, plan.team, "Set by an improvement")
            links = {"design_id": design_id, "source_id": plan.team_id or None}
            return start_parent_job(self._context, plan.study, plan.spec, caps, **links)

    def find(self, id_: str) -> Job:
        return self._context.job_of_kind(id_, JobKind.IMPROVEMENT, "improvement")

    def listed(self) -> list[Job]:
        """Newest first."""
        return self._context.jobs_of_kind(JobKind.IMPROVEMENT, "", None, 0)[0]

    def resume(self, id_: str, caps: Caps | None = None) -> None:
        resume_parent_job(self._context, self.find(id_), caps)

    def delete(self, id_: str) -> None:
        """Also deletes its runs. Its findings stay with the team."""
        delete_with_children(self._context, self.find(id_))

    def report(self, id_: str) -> Json:
        return self.results(id_).report()

    def write(self, id_: str, file: Path) -> None:
        """Writes the team with the proposed changes, if the job is done."""
        if (results := self.results(id_)).job.status == "done":
            Exports(self._context).write_team(id_, results.team, file)

    def results(self, id_: str) -> Improvement:
        candidates = CandidateRuns(self._store, job := self.find(id_))
        search = job.outcome if isinstance(job.outcome, EndedSearch) else None
        best, team = search.lineage[-1] if search else Candidate(), self._store.designs.head(job.design_id).design
        findings = candidates.findings(search) if search and job.status == "done" else []
        return Improvement(
            job=job,
            team=with_texts(team, best.changed) if findings else team,
            team_id=job.source_id if job.source_id and self._store.designs.find(job.source_id) else "",
            searched=len(candidates.searched),
            tried=[one for one in reversed(candidates.jobs.values()) if one.kind is JobKind.SUGGESTION],
            search=search,
            before=candidates.rows(Candidate(), candidates.held_out),
            after=candidates.rows(best, candidates.held_out) if best.changed else [],
            findings=findings,
        )


def _input_hash(case: Case, team: Design) -> str:
    """Hashes a case's input, ignoring the team's wording, so that improving it again holds out the same cases."""
    texts = case.task, *values_of(case.applied_to(team)).values()
    return fingerprint(list(map(fold, texts)), sorted(item.original for item in case.attachments))
