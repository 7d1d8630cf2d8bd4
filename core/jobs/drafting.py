"""A drafting job: the loop over the database."""

import re

from ..design.model import Agent
from ..drafting import planner
from ..drafting.loop import Drafting, Outcome
from ..drafting.openings import openings
from ..drafting.stages import Redraft, Review, StageInputs
from ..llm.caller import Caller
from ..llm.halts import Answer, Question, Waiting
from ..reserved import Stage
from ..store.attempts import AttemptRow
from ..store.outcomes import OpenFindings, ProposedRedraft
from ..store.specs import DraftSpec
from ..text import fold
from .adopting import adopt
from .context import JobContext

FROZEN = "papers"
"""The name under which an attempt stores its `StageInputs`."""
MOST_SAVED_AGENTS = 4
COMMON_STEMS = set("about each from have into that their them they this what with your".split())  # noqa: SIM905


async def work(context: JobContext, spec: DraftSpec) -> None:
    store = SqlDraftingStore(context)
    drafting = Drafting(store, store.settings)
    if spec.goal == "request":
        inputs = store.inputs(Stage.REQUEST)
        with store.caller(Stage.REQUEST).attempt() as caller:
            follow = planner.propose_parameters if spec.reusable else planner.follow_request
            redraft = await follow(caller, inputs, spec.request)
        context.store.jobs.set_outcome(context.job.id, ProposedRedraft(base=inputs.design, redraft=redraft))
        return
    if spec.goal == "draft":
        await drafting.draft(spec.may_ask)
    if spec.goal == "apply":
        await drafting.apply_accepted()
        if (job := context.store.jobs.find(context.job.id)) and job.outcome:
            return  # part of the revision waits for the person, so a review now would be of half of it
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
            return StageInputs.model_validate(attempt.inputs[FROZEN])
        head = self._store.designs.head(self._design_id)
        design, tools = head.design, self._store.preferences.tools().offered()
        tools.pop("read_input", None)  # a step gets it by itself wherever an input was cut
        if not design.attachments:
            tools.pop("search_attachments", None)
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
        self._store.attempts.add(self._context.job.id, stage, {FROZEN: inputs, "version": head.number})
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
                self._adopt(StageInputs.model_validate(attempt.inputs[FROZEN]), outcome)
            self._store.attempts.finish(attempt.id, outcome)

    def answer(self, stage: str, question: Question) -> Answer:
        try:
            return self._context.controls().answer(question)
        except Waiting as waiting:
            self._store.attempts.stop(self._attempt(stage).id, waiting)
            raise

    def _adopt(self, inputs: StageInputs, redraft: Redraft) -> None:
        asked = tuple(finding for finding in inputs.findings if finding.id in redraft.applied)
        work = ProposedRedraft(base=inputs.design, redraft=redraft, findings=asked)
        if (withheld := adopt(self._store, self._design_id, work)) and asked:
            self._context.store.jobs.set_outcome(self._context.job.id, withheld)

    def _attempt(self, stage: str) -> AttemptRow:
        attempt = self._store.attempts.current(self._context.job.id, stage)
        assert attempt
        return attempt


def _best_matching(agents: list[Agent], task: str) -> tuple[Agent, ...]:
    """Those that share the most words with the task. Five letters of a word match across its endings."""

    def stems(text: str) -> set[str]:
        return {word[:5] for word in re.findall(r"\w{4,}", fold(text))} - COMMON_STEMS

    wanted = stems(task)
    shared = {
        agent: len(wanted & stems(f"{agent.name} {agent.profile} {agent.goal} {agent.description}")) for agent in agents
    }
    return tuple(sorted(filter(shared.get, agents), key=lambda agent: -shared[agent])[:MOST_SAVED_AGENTS])
