"""The drafting job: runs the drafting loop on a stored design, and merges the Planner's redrafts into it."""

import re

from ...design.merge import changed_fields
from ...design.model import Agent, Design
from ...drafting import planner
from ...drafting.adoption import Adoption, adoption, findings_after_revision
from ...drafting.drafting_loop import Drafting, Outcome, is_too_small_to_review
from ...drafting.stages import Redraft, Review, StageInputs, openings, planner_tools
from ...llm.caller import Caller
from ...llm.halts import Answer, Question, Waiting
from ...reserved import Stage
from ...store import Store
from ...store.attempt_store import AttemptRow
from ...store.job_kinds import DraftSpec, OpenFindings, ProposedRedraft
from ...text.strings import fold
from ..job_context import JobContext

MAX_SAVED_AGENTS = 4
COMMON_STEMS = set("about each from have into that their them they this what with your".split())  # noqa: SIM905


async def run_drafting(context: JobContext, spec: DraftSpec) -> None:
    store = SqlDraftingStore(context)
    drafting = Drafting(store, store.settings)
    if spec.goal == "request":
        inputs = store.inputs(Stage.REQUEST)
        with store.caller(Stage.REQUEST).attempt() as caller:
            follow = planner.propose_parameters if spec.reusable else planner.follow_request
            redraft = await follow(caller, inputs, spec.request)
        context.store.jobs.set_outcome(context.job.id, ProposedRedraft(base=inputs.design, redraft=redraft))
        return
    if spec.goal == "draft" and is_too_small_to_review((await drafting.draft(spec.may_ask)).design):
        return
    if spec.goal == "apply":
        await drafting.apply_accepted()
        if (job := context.store.jobs.find(context.job.id)) and job.outcome:
            return  # part of the revision awaits the user, so a review now would be incomplete
    reviews = store.settings.review_rounds > 0
    if spec.goal == "settle":
        await drafting.review_and_revise()
    elif reviews and not spec.attended:
        context.store.jobs.set_outcome(context.job.id, OpenFindings(findings=await drafting.review_and_revise()))
    elif spec.goal == "review" or spec.review_after or (reviews and spec.goal == "draft"):
        await drafting.review()


class SqlDraftingStore:
    def __init__(self, context: JobContext) -> None:
        self._context = context
        self._store = context.store
        self._design_id = context.job.design_id
        self.settings = self._store.designs.head(self._design_id).design.settings
        self._clients = context.connect(self.settings.parallel)

    def saved(self, stage: str, form: type[Outcome]) -> Outcome | None:
        attempt = self._store.attempts.current(self._context.job.id, stage)
        return form.model_validate(attempt.result) if attempt and attempt.status == "done" else None

    def inputs(self, stage: str) -> StageInputs:
        if attempt := self._store.attempts.current(self._context.job.id, stage):
            self._store.attempts.change(attempt.id, status="running")
            return StageInputs.model_validate(attempt.inputs["inputs"])
        head = self._store.designs.head(self._design_id)
        design, tools = head.design, planner_tools(self._store.preferences.tools().offered(), head.design)
        budgets = self._clients.connections.budgets(design.settings)
        texts = {item.name: self._store.blobs.get(item.text).decode() for item in design.attachments if item.text}
        inputs = StageInputs(
            design=design,
            findings=tuple(self._store.designs.findings(self._design_id)),
            pins=head.pins,
            tools=tools,
            openings=openings(texts, budgets),
            budgets=budgets,
            saved_agents=_best_matching(self._store.designs.saved_agents(self._context.job.owner), design.task),
        )
        self._store.attempts.add(self._context.job.id, stage, {"inputs": inputs, "version": head.number})
        return inputs

    def caller(self, stage: str, lane: str = "") -> Caller:
        output_tokens = self._clients.connections.budgets(self.settings).output_tokens
        return Caller(self._clients, self._context.journal(self._attempt(stage).id, lane), output_tokens)

    def save(self, stage: str, outcome: Redraft | Review) -> None:
        with self._store.transaction():
            attempt = self._attempt(stage)
            if isinstance(outcome, Review):
                self._store.designs.add_review(self._design_id, attempt.inputs["version"], outcome)
            else:
                self._adopt(StageInputs.model_validate(attempt.inputs["inputs"]), outcome)
            self._store.attempts.finish(attempt.id, outcome)

    def answer(self, stage: str, question: Question) -> Answer:
        try:
            return self._context.controls().answer(question)
        except Waiting as waiting:
            self._store.attempts.stop(self._attempt(stage).id, waiting)
            raise

    def _adopt(self, inputs: StageInputs, redraft: Redraft) -> None:
        applied_findings = tuple(finding for finding in inputs.findings if finding.id in redraft.applied)
        proposal = ProposedRedraft(base=inputs.design, redraft=redraft, findings=applied_findings)
        if (withheld := adopt(self._store, self._design_id, proposal)) and applied_findings:
            self._context.store.jobs.set_outcome(self._context.job.id, withheld)

    def _attempt(self, stage: str) -> AttemptRow:
        attempt = self._store.attempts.current(self._context.job.id, stage)
        assert attempt
        return attempt


def _best_matching(agents: list[Agent], task: str) -> tuple[Agent, ...]:
    """The agents that share the most words with the task. A word's first five letters serve as its stem."""

    def stems(text: str) -> set[str]:
        return {word[:5] for word in re.findall(r"\w{4,}", fold(text))} - COMMON_STEMS

    wanted = stems(task)
    shared = {
        agent: len(wanted & stems(f"{agent.name} {agent.profile} {agent.goal} {agent.description}")) for agent in agents
    }
    return tuple(sorted(filter(shared.get, agents), key=lambda agent: -shared[agent])[:MAX_SAVED_AGENTS])


def preview(store: Store, design_id: str, proposal: ProposedRedraft) -> Adoption:
    head, stored = store.designs.head(design_id), store.designs.findings(design_id)
    return adoption(proposal.base, proposal.redraft, proposal.findings, head.design, head.pins, stored)


def adopt(store: Store, design_id: str, proposal: ProposedRedraft, over_edits: bool = False) -> ProposedRedraft | None:
    """Merges a redraft into the stored design. Returns the part withheld because it would replace the user's edits."""
    with store.transaction():
        head, adopted = store.designs.head(design_id), preview(store, design_id, proposal)
        design = adopted.over_edits if over_edits else adopted.design
        if design != head.design:
            replaced = changed_fields(head.design, design) & proposal.redraft.released | changed_fields(
                adopted.design, design
            )
            store.designs.append(design_id, design, "Planner", proposal.redraft.note, head.pins - replaced)
        findings = findings_after_revision(adopted, head.design, design)
        for finding in findings:
            store.designs.save_finding(design_id, finding)
        _record_repairs(store, design_id, proposal.redraft, design)
    if over_edits or not adopted.withheld:
        return None
    rest = Redraft(design=adopted.over_edits, note=proposal.redraft.note)
    return ProposedRedraft(base=design, redraft=rest, findings=tuple(findings))


def _record_repairs(store: Store, design_id: str, redraft: Redraft, design: Design) -> None:
    repaired, kept = redraft.design.steps_by_id(), design.steps_by_id()
    for repair in redraft.repairs:
        step = repaired.get(repair.target)
        if step and (step.id not in kept or kept[step.id].needs != step.needs):
            continue  # the user's dependencies won the merge, and the rules warn of dangling steps
        store.designs.add_repair(design_id, repair)
