"""What an evaluation may use. Teams that are not drafted yet are guessed at: from one step to a chain of five."""

from collections.abc import Collection, Iterator

from ..design.model import Agent, Design, Step
from ..design.settings import Settings
from ..execution.estimate import (
    LONG_DRAFT_TOKENS,
    SHORT_DRAFT_TOKENS,
    VERDICT_TOKENS,
    WORDING_TOKENS,
    Estimate,
    Spend,
    estimate,
)
from ..llm.connections import Connections
from ..llm.messages import Role, Usage
from ..reserved import STAND_IN_AGENT
from ..tokens import tokens
from . import agentverse
from .baselines import BASELINES
from .experiments import Experiment
from .experiments.user_cases import UserCases
from .judge import TIMES_IN_EACH_ORDER
from .study import Study

MOST_STEPS = 5
DESIGN_TOKENS = 400
EXAMPLES_TOKENS = 700


def estimate_study(experiment: Experiment, study: Study, connections: Connections) -> Estimate:
    return Estimate(*(_total(list(_spends(experiment, study, connections, high))) for high in (False, True)))


def estimate_improvement(study: Study, held_out: Collection[int], tries: int, connections: Connections) -> Estimate:
    """From a team that needs no change, to one whose every try runs on all the cases that the search has."""
    held, searched = (
        estimate_study(
            UserCases(), study.but(cases=[c for c in study.cases if (c.number in held_out) == is_held]), connections
        )
        for is_held in (True, False)
    )
    read = Usage(prompt_tokens=EXAMPLES_TOKENS + 3 * LONG_DRAFT_TOKENS, completion_tokens=DESIGN_TOKENS)
    suggestion = Spend(1, read.prompt_tokens + read.completion_tokens, connections.model_for("planner").cost(read))
    high = [held.high.times(2), searched.high.times(tries + 1), suggestion.times(tries)]
    return Estimate(_total([held.low, searched.low]), _total(high))


def _spends(experiment: Experiment, study: Study, connections: Connections, high: bool) -> Iterator[Spend]:
    def calls(role: Role, number: int, read: int, written: int) -> Spend:
        usage = Usage(prompt_tokens=WORDING_TOKENS + tokens(task) + read, completion_tokens=written)
        cost = connections.model_for(role).cost(usage)
        return Spend(1, usage.prompt_tokens + written, cost).times(number)

    tasks, task = len(study.cases), sorted((case.task for case in study.cases), key=len)[len(study.cases) // 2]
    reading = sum(case.reading_tokens for case in study.cases) // tasks
    longest = min(LONG_DRAFT_TOKENS, connections.budgets(Settings()).output_tokens)
    draft = longest if high else SHORT_DRAFT_TOKENS
    for arm in study.arms:
        design, settings = arm.design.but(task=task), arm.design.settings
        reply = min(draft, connections.budgets(settings).output_tokens)
        if isinstance(BASELINES.get(arm.baseline), agentverse.AgentVerse):
            rounds = agentverse.ROUNDS if high else 1
            yield calls("agent", tasks * rounds * (agentverse.EXPERTS + 1), reply, reply)
            yield calls("observer", tasks * rounds * 2, reply, VERDICT_TOKENS)
            continue
        if arm.baseline in BASELINES:
            sizes = [case.reading_tokens + case.computed_tokens for case in study.cases]
            room = connections.budgets(settings).prompt_tokens or max(sizes)
            yield calls("agent", tasks, sum(min(size, room) for size in sizes) // tasks, reply)
            continue
        # A draft reads the files, and at the most so does each round's draft and verdict.
        read = Usage(prompt_tokens=reading * (2 * settings.step_rounds if high else 1), completion_tokens=0)
        yield Spend(0, read.prompt_tokens, connections.model_for("agent").cost(read)).times(tasks)
        if not design.steps:
            reviews = 2 * (settings.review_rounds if high else min(1, settings.review_rounds))
            revisions = reviews // (1 if settings.review_in_turn else 2) if high else 0
            yield calls("planner", tasks * (2 + revisions), EXAMPLES_TOKENS + DESIGN_TOKENS, DESIGN_TOKENS)
            yield calls("observer", tasks * reviews, DESIGN_TOKENS, VERDICT_TOKENS)
            design = _chain(design, MOST_STEPS if high else 1)
        if not experiment.drafts_only:
            run = estimate(design, connections, {})
            yield (run.high if high else run.low).times(tasks)
    judgings = [part for part in experiment.all_parts(study) if part.arm is None and not part.case.recipe]
    gradings = sum(part.is_grading for part in judgings)
    pairs = len(judgings) - gradings
    yield calls("observer", pairs * 2 * TIMES_IN_EACH_ORDER, 2 * draft, VERDICT_TOKENS)
    yield calls("observer", gradings, draft, VERDICT_TOKENS)


def _chain(design: Design, length: int) -> Design:
    steps = [Step(id=str(at), agents=(STAND_IN_AGENT,), needs=(str(at - 1),) if at else ()) for at in range(length)]
    return design.but(agents=[Agent(id=STAND_IN_AGENT)], steps=steps)


def _total(spends: list[Spend]) -> Spend:
    costs = [spend.cost for spend in spends if spend.tokens]
    cost = None if None in costs else sum(filter(None, costs))
    return Spend(sum(spend.calls for spend in spends), sum(spend.tokens for spend in spends), cost)
