"""Starts the Planner and the observers on a design, and reads their results."""

from ...design.model import Design, refuse_oversize, require_task
from ...design.repairs import Repair
from ...drafting.findings import Finding
from ...drafting.planner import fixed_opening
from ...drafting.sketch import sketched
from ...drafting.stages import StageInputs, planner_tools
from ...errors import BadInput, Conflict
from ...llm.builtin import known_models
from ...store.exchanges import Exchange, ModelExchange
from ...store.job_kinds import DraftSpec
from ...store.job_store import Caps, Job
from ..action_context import ActionContext
from ..control import Control
from ..model_problems import refuse_unpriced
from .proposals import Proposals


class Reviews:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._store = context.store

    def draft(self, id_: str, attended: bool = True, may_ask: bool = False, caps: Caps | None = None) -> str:
        return self._start(id_, DraftSpec(goal="draft", attended=attended, may_ask=may_ask), caps)

    def warm_up(self) -> None:
        """Has the built-in model read the Planner's fixed opening while the user types. It starts no download."""
        connections, tools = self._store.preferences.connections(), self._store.preferences.tools().offered()
        endpoint = connections.model_for("planner").endpoint
        model = known_models.known(endpoint.connection.built_in) if endpoint.is_built_in else None
        if model and model.on_disk() and not self._store.database.is_shared:
            design = Design()
            inputs = StageInputs(
                design=design, tools=planner_tools(tools, design), budgets=connections.budgets(design.settings)
            )
            self._context.runner.built_in.warm_up(endpoint.connection.built_in, fixed_opening(inputs))

    def review(self, id_: str) -> str:
        return self._start(id_, DraftSpec(goal="review"))

    def settle(self, id_: str) -> str:
        """Runs the review loop unattended, up to the round limit."""
        return self._start(id_, DraftSpec(goal="settle", attended=False))

    def apply_accepted(self, id_: str) -> str:
        """Makes one Planner call. The observers then review again, if a round is left and nothing was withheld."""
        rounds_left = len(self.reviewed(id_)) < self._store.designs.head(id_).design.settings.review_rounds
        return self._start(id_, DraftSpec(goal="apply", review_after=rounds_left))

    def request(self, id_: str, words: str) -> str:
        refuse_oversize(words)
        if not words.strip():
            raise BadInput("The request is empty. Say what to change, such as 'Add a legal reviewer'.")
        return self._start(id_, DraftSpec(goal="request", request=words.strip()))

    def make_reusable(self, id_: str) -> str:
        """Has the Planner propose parameters, as a change for the user to keep or discard."""
        return self._start(id_, DraftSpec(goal="request", request="Make this reusable", reusable=True))

    def stopped_request(self, id_: str) -> str:
        """Returns the text of the latest request, if it was cancelled or failed."""
        job = self.latest_job(id_)
        if job and job.status in ("cancelled", "failed") and not job.outcome:
            return "" if (spec := job.spec_as(DraftSpec)).reusable else spec.request
        return ""

    def latest_job(self, id_: str) -> Job | None:
        latest = self._store.jobs.where(limit=1, design_id=self._context.design(id_).id)
        return self._context.with_actual_status(latest[0]) if latest else None

    def transcript(self, id_: str) -> list[Exchange]:
        jobs = self._store.jobs.where(design_id=self._context.design(id_).id)
        return [exchange for job in reversed(jobs) for exchange in self._store.calls.transcript(job.id)]

    def sketch(self, id_: str, job_id: str) -> Design:
        """The design with the agents and steps that a drafting job has written so far."""
        calls = self._store.calls.transcript(self._context.job(job_id).id)
        replies = {
            call.request.purpose: call.reply.text if call.reply else call.partial
            for call in calls
            if isinstance(call, ModelExchange)
        }
        return sketched(self._store.designs.head(self._context.design(id_).id).design, replies)

    def findings(self, id_: str) -> list[Finding]:
        return self._store.designs.findings(self._context.design(id_).id)

    def repairs(self, id_: str, *, only_new: bool = False) -> list[Repair]:
        return self._store.designs.repairs(self._context.design(id_).id, only_new=only_new)

    def reviewed(self, id_: str) -> list[int]:
        """The version that each round of review saw."""
        return self._store.designs.reviewed(self._context.design(id_).id)

    def news(self, id_: str) -> tuple[int, int]:
        """Returns the latest version number and the number of review rounds. Cheap enough to poll."""
        return self._context.design(id_).head, len(self._store.designs.reviewed(id_))

    def is_reviewed(self, id_: str) -> bool:
        """Whether the last review saw the current design."""
        designs = self._store.designs
        return any(
            designs.version(id_, number).design == designs.head(id_).design for number in self.reviewed(id_)[-1:]
        )

    def _start(self, id_: str, spec: DraftSpec, caps: Caps | None = None) -> str:
        endpoint, caps = self._store.preferences.endpoint().address, caps or self._store.preferences.defaults().caps
        refuse_unpriced(self._context, Design(), caps)
        with self._store.transaction():
            row, earlier = self._context.design(id_), self.latest_job(id_)
            if earlier and earlier.is_active:
                raise BadInput("The Planner and the observers are still at work on this design. Wait, or stop them.")
            self._require_ready(id_, spec)
            if earlier:
                Control(self._context).cancel(earlier.id)
            job_id = self._store.jobs.create(self._context.user, row.title, spec, design_id=id_, endpoint=endpoint)
            self._store.jobs.set_caps(job_id, caps)
        self._context.runner.start(job_id)
        return job_id

    def _require_ready(self, id_: str, spec: DraftSpec) -> None:
        design = self._store.designs.head(id_).design
        has_plan = design.agents and design.steps
        require_task(design.task)
        if spec.goal != "draft" and not has_plan:
            raise BadInput("There is no team and plan to work on yet. Let the Planner draft them, or add your own.")
        if spec.goal == "apply" and not any(finding.state == "accepted" for finding in self.findings(id_)):
            raise BadInput("No finding is accepted yet. Accept one, or add your own.")
        if spec.goal == "draft" and has_plan:
            raise Conflict("This design has a team and a plan already. To change them, ask for a change.")
        if Proposals(self._context).waiting(id_):
            raise Conflict("A change that the Planner proposed is waiting. Keep or discard that one first.")
