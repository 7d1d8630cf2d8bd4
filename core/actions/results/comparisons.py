"""Baseline runs, and the comparison of two runs by the user's vote or by a model as judge."""

from collections.abc import Iterable
from dataclasses import replace

from ...design import rules
from ...design.model import Agent, Design, Step
from ...design.parameters import filled
from ...errors import BadInput
from ...evals.baselines import one_agent_design
from ...evals.scoring.grades import Judgement
from ...evals.scoring.judge import unread_notice
from ...evals.study import ONE_AGENT, SINGLE_CALL, TITLES
from ...llm.models.endpoint import BUILT_IN
from ...llm.purposes import Purpose
from ...reserved import STAND_IN_AGENT
from ...store.exchanges import ModelExchange
from ...store.job_kinds import JobKind, JudgeSpec, RunSpec
from ...store.job_store import Caps, Job, Spent
from ...store.votes import VoteStore
from ...values import fingerprint
from ..action_context import ActionContext
from ..model_problems import refuse_unpriced, unknown_connections
from ..runs.inspection import Inspection
from ..runs.runs import RunOptions, Runs
from ..settings.configuration import Configuration

USAGE_COUNTERS = ("calls", "prompt_tokens", "completion_tokens", "cached_tokens")


def baseline_design(design: Design, method: str, tools: Iterable[str], writer: Agent | None = None) -> Design:
    """Builds a one-step design with the same task and attachments. Only the one-agent baseline gets the tools."""
    choices = writer.model_dump(include={"connection", "model", "temperature", "reasoning"}) if writer else {}
    agent = Agent(id=STAND_IN_AGENT, name=TITLES[method], **choices)
    if method == ONE_AGENT:
        return one_agent_design(design, tools, agent)
    step = Step(id="answer", title=agent.name, instruction="Do the task.", agents=(agent.id,))
    return filled(design).but(agents=[agent], steps=[step])


def baseline_label(run: Job) -> str:
    """Returns the name of the run's baseline method, or an empty string for a team's run."""
    return "one agent" if run.baseline == ONE_AGENT else "single call" * run.is_baseline


def with_reused_steps(own: Spent, kept: Spent) -> Spent:
    """Adds the usage of reused steps to a run's own. Their time is not added, since they may have overlapped."""
    costs = [spent.cost for spent in (own, kept) if spent.calls]
    counts = {name: getattr(own, name) + getattr(kept, name) for name in USAGE_COUNTERS}
    cost = sum(filter(None, costs)) if costs and None not in costs else None
    return replace(own, **counts, cost=cost, guessed=own.guessed or kept.guessed)


class Comparisons:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._store = context.store
        self._runs = Runs(context)
        self._votes = VoteStore(context.store.database)

    def baseline_of(self, run_id: str, method: str = SINGLE_CALL) -> str | None:
        children = self._store.jobs.where(
            origin_id=self._runs.find(run_id).id, kind=JobKind.RUN, owner=self._context.user
        )
        return next((job.id for job in children if job.baseline == method and job.status != "cancelled"), None)

    def writer_of(self, run: Job) -> str:
        """The model that wrote a run's result."""
        writer = self._writer(run)
        return " at ".join(filter(None, [writer.model, writer.connection])) or run.model

    def start_baseline(self, run_id: str, method: str = SINGLE_CALL) -> str:
        """Starts a baseline on the model that wrote the run's result, whatever Settings names now. Once per method."""
        run = self._runs.find(run_id)
        if run.is_baseline:
            raise BadInput("This run had no team, but a single call or one agent. Compare it with a team's run.")
        with self._store.transaction():
            if earlier := self.baseline_of(run_id, method):
                return earlier
            if (address := self._store.preferences.endpoint().address) != run.endpoint:
                raise BadInput(
                    f"This run used {run.model} {_at(run.endpoint)}, and calls now go to a model {_at(address)}. "
                    "A fair comparison needs the same model: choose it again in Settings, or run the team again."
                )
            team = self._store.designs.head(run.design_id).design
            tools = (tool for agent in team.agents for tool in agent.tools)
            design = baseline_design(team, method, tools, self._writer(run))
            rules.refuse(unknown_connections(self._store, design))
            caps = run.caps if method == ONE_AGENT and run.caps != Caps() else self._default_caps(design)
            options = RunOptions(spec=RunSpec(method=method, person="present"), caps=caps)
            single = self._runs.record(design, options, None, (), "", f"{TITLES[method]}: {run.title}")
            self._store.jobs.change(single, origin_id=run_id, model=self.writer_of(run))
        self._context.runner.start(single)
        return single

    def blind_order(self, one: str, other: str) -> tuple[str, str]:
        """Orders the pair in a way that is stable and does not reveal which run is which."""
        first, second = sorted((one, other), key=lambda id_: fingerprint(id_, sorted((one, other))))
        return first, second

    def vote(self, one: str, other: str, winner: str) -> None:
        """`winner` is one of the two, or empty for a tie."""
        if one == other or winner not in (one, other, ""):
            raise BadInput("A vote is between two different runs, and for one of them. Choose two runs.")
        self._votes.vote(self._context.user, self._runs.find(one).id, self._runs.find(other).id, winner)

    def voted(self, one: str, other: str) -> str | None:
        return self._votes.winner(self._context.user, one, other)

    def reveal(self, one: str, other: str) -> None:
        self._votes.reveal(self._context.user, self._runs.find(one).id, self._runs.find(other).id)

    def was_revealed(self, one: str, other: str) -> bool:
        """Whether the user saw which run was which before voting, so that no vote of theirs on this pair is blind."""
        return self._votes.was_revealed(self._context.user, one, other)

    def ask_judge(self, first: str, second: str) -> str:
        """Starts the judge with the first run's task and attachments. A pair is judged once, unless cancelled."""
        results = [Inspection(self._context).delivery(id_).result for id_ in (first, second)]
        if results[0] is None or results[1] is None:
            raise BadInput("Both runs need a result before they can be judged. Let them finish.")
        task = filled(self._store.designs.head(self._runs.find(first).design_id).design).task
        spec = JudgeSpec(task=task, first=results[0], second=results[1])
        endpoint = self._store.preferences.endpoint().address
        with self._store.transaction():
            if (earlier := self.judging(first, second)) and earlier[0].status != "cancelled":
                return earlier[0].id
            job_id = self._store.jobs.create(
                self._context.user, "Judge", spec, origin_id=first, source_id=second, endpoint=endpoint
            )
            self._store.jobs.set_caps(job_id, self._default_caps(Design()))
        self._context.runner.start(job_id)
        return job_id

    def judging(self, one: str, other: str) -> tuple[Job, Judgement | None] | None:
        """Returns the pair's latest judge job and its judgement, whose "first" run is the job's `origin_id`."""
        jobs = [
            job
            for first, second in ((one, other), (other, one))
            for job in self._store.jobs.where(
                1, kind=JobKind.JUDGE, owner=self._context.user, origin_id=first, source_id=second
            )
        ]
        if not jobs:
            return None
        job = self._context.with_actual_status(max(jobs, key=lambda job: job.created))
        return job, job.outcome if isinstance(job.outcome, Judgement) else None

    def unread(self, judgement: Judgement) -> str:
        """Returns a notice of what the judge could not read, or an empty string."""
        return unread_notice(judgement.unread)

    def _writer(self, run: Job) -> Agent:
        """Returns the agent that wrote the last draft, with the model settings that it used at the time."""
        design = self._store.designs.head(run.design_id).design
        if not design.steps:
            return Agent(id=STAND_IN_AGENT)
        agents, detail = (
            design.agents_of(design.result_step),
            Inspection(self._context).step(run.id, design.result_step.id),
        )
        authors = [entry.speaker for entry in detail.trace.entries if entry.kind == "draft"]
        writer = next((agent for name in reversed(authors) for agent in agents if agent.name == name), agents[0])
        for call in detail.exchanges:
            if isinstance(call, ModelExchange) and (call.request.purpose, call.speaker) == (Purpose.DRAFT, writer.name):
                sent = call.request
                writer = writer.but(model=sent.model, temperature=sent.temperature, reasoning=sent.reasoning)
        if writer.connection:
            return writer
        return writer.but(model=None if run.uses_built_in_model else writer.model or run.model)

    def _default_caps(self, design: Design) -> Caps:
        caps = Configuration(self._context).defaults().caps
        refuse_unpriced(self._context, design, caps)
        return caps


def _at(address: str) -> str:
    return "on this machine" if address == BUILT_IN else f"at {address}"
