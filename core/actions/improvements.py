"""Starting the improvement of a team, letting it go on, and reading what it found."""

from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from ..batches.parent_plan import Case
from ..design.model import Design
from ..design.parameters import values_of
from ..design.settings import with_effort
from ..errors import BadInput
from ..evals.experiments.user_cases import UserCases
from ..evals.improving.texts import places, with_texts
from ..evals.study import Study
from ..improvement import Candidate, EndedSearch
from ..jobs.candidates import Candidates
from ..llm.messages import Json
from ..spending import study_estimate
from ..spending.estimate import Estimate
from ..store.jobs import Caps, Job
from ..store.specs import ImprovementSpec, JobKind
from ..text import count, fold
from ..values import fingerprint
from ..warnings import StudioWarning
from .context import ActionContext
from .eval_orders import EvalOrder, EvalOrders
from .exports import Exports
from .improvement_results import Improvement
from .wholes import delete_with_parts, resume_whole, start_whole

FEWEST_CASES = 10
HELD_OUT_SHARE = 0.4
USUAL_TRIES, MOST_TRIES = 6, 100
MOST_TEXTS = 200
"""A model chooses among them, and providers limit the choices in a schema."""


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

    def plan(self, order: EvalOrder, tries: int = USUAL_TRIES) -> ImprovementPlan:
        """For the order's one team. Raises `BadInput` for all that can be known to stop it."""
        (team,), orders = order.teams, EvalOrders(self._context)
        if find_spec("gepa") is None:
            raise BadInput(
                "Improving a team needs the package gepa, which is for Python 3.11 to 3.14. Use one of those."
            )
        if not 1 <= tries <= MOST_TRIES:
            raise BadInput(f"It can try 1 to {MOST_TRIES} changes, and not {tries:,}. Correct that.")
        if (texts := len(places(team.design))) > MOST_TEXTS:
            raise BadInput(f"The team has {texts:,} texts to choose from, and the limit is {MOST_TEXTS}. Split it.")
        study = orders.study(replace(order, experiment=UserCases.name, methods=()))
        # Cases that give the team the same input stay on one side, or the search would have seen what scores it.
        inputs = {case.number: _input_of(case, team.design) for case in study.cases}
        if len(distinct := sorted(set(inputs.values()))) < FEWEST_CASES:
            different = "different " * (len(distinct) < len(inputs))
            raise BadInput(
                f"You gave {count(len(distinct), f'{different}case')}, and it takes "
                f"at least {FEWEST_CASES}: some to search on, and others to score what is found. Add more."
            )
        apart = set(distinct[: round(len(distinct) * HELD_OUT_SHARE)])
        spec = ImprovementSpec(tries=tries, held_out=[number for number, given in inputs.items() if given in apart])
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
            return start_whole(self._context, plan.study, plan.spec, caps, **links)

    def find(self, id_: str) -> Job:
        return self._context.job_of_kind(id_, JobKind.IMPROVEMENT, "improvement")

    def listed(self) -> list[Job]:
        """Newest first."""
        return self._context.jobs_of_kind(JobKind.IMPROVEMENT, "", None, 0)[0]

    def resume(self, id_: str, caps: Caps | None = None) -> None:
        resume_whole(self._context, self.find(id_), caps)

    def delete(self, id_: str) -> None:
        """With its runs. Its findings stay with the team."""
        delete_with_parts(self._context, self.find(id_))

    def report(self, id_: str) -> Json:
        return self.results(id_).report()

    def write(self, id_: str, file: Path) -> None:
        """The team with what is proposed, once that is known."""
        if (results := self.results(id_)).job.status == "done":
            Exports(self._context).write_team(id_, results.team, file)

    def results(self, id_: str) -> Improvement:
        candidates = Candidates(self._store, job := self.find(id_))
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


def _input_of(case: Case, team: Design) -> str:
    """The same however the team is worded, so that improving it again holds out the same cases."""
    texts = case.task, *values_of(case.given_to(team)).values()
    return fingerprint(list(map(fold, texts)), sorted(item.original for item in case.attachments))
