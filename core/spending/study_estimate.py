"""Estimates an evaluation's or improvement's usage. An undrafted team is assumed to have one to five steps."""

from collections.abc import Collection

from ..design.model import Agent, Design, Step
from ..design.settings import Settings
from ..evals import baselines
from ..evals.baselines import BASELINES
from ..evals.experiments import Experiment
from ..evals.experiments.user_cases import UserCases
from ..evals.scoring.judge import TIMES_IN_EACH_ORDER
from ..evals.study import Study
from ..llm.messages import Role
from ..llm.models.connections import Connections
from ..reserved import STAND_IN_AGENT
from ..text.tokens import tokens
from .estimate import (
    LONG_DRAFT_TOKENS,
    VERDICT_TOKENS,
    WORDING_TOKENS,
    Estimate,
    RunCalls,
    RunFacts,
    Tally,
    estimate_with,
)

MAX_STEPS = 5
DESIGN_TOKENS = 400
EXAMPLES_TOKENS = 700


def estimate_study(experiment: Experiment, study: Study, connections: Connections) -> Estimate:
    return estimate_with(connections, lambda tally: _add_study(tally, experiment, study))


def estimate_improvement(study: Study, held_out: Collection[int], tries: int, connections: Connections) -> Estimate:
    """Low: the team needs no change. High: every try runs on all of the search's cases."""
    held, searched = (
        study.but(cases=[case for case in study.cases if (case.number in held_out) == is_held])
        for is_held in (True, False)
    )

    def add_calls(tally: Tally) -> None:
        _add_study(tally, UserCases(), held, 2 if tally.high else 1)
        _add_study(tally, UserCases(), searched, tries + 1 if tally.high else 1)
        suggestions, read = tries * tally.high, EXAMPLES_TOKENS + 3 * LONG_DRAFT_TOKENS
        tally.add(connections.model_for("planner"), suggestions, read, DESIGN_TOKENS)

    return estimate_with(connections, add_calls)


def _add_study(tally: Tally, experiment: Experiment, study: Study, times: int = 1) -> None:
    def add(role: Role, calls: int, read: int, written: int) -> None:
        tally.add(connections.model_for(role), calls * times, WORDING_TOKENS + tokens(task) + read, written)

    connections, high, draft = tally.connections, tally.high, tally.draft_tokens(Settings())
    tasks, task = len(study.cases), sorted((case.task for case in study.cases), key=len)[len(study.cases) // 2]
    for arm in study.arms:
        design, settings = arm.design.but(task=task), arm.design.settings
        reply = min(draft, tally.draft_tokens(settings))
        if isinstance(BASELINES.get(arm.baseline), baselines.AgentVerse):
            rounds = baselines.ROUNDS if high else 1
            add("agent", tasks * rounds * (baselines.EXPERTS + 1), reply, reply)
            add("observer", tasks * rounds * 2, reply, VERDICT_TOKENS)
            continue
        if arm.baseline in BASELINES:
            sizes = [case.reading_tokens + case.computed_tokens for case in study.cases]
            capacity = connections.budgets(settings).prompt_tokens or max(sizes)
            add("agent", tasks, sum(min(size, capacity) for size in sizes) // tasks, reply)
            continue
        # One draft reads the files. In the high bound, so does each round's draft and verdict.
        reading = sum(case.reading_tokens for case in study.cases) * (2 * settings.step_rounds if high else 1)
        tally.add_prompt_tokens(connections.model_for("agent"), reading * times)
        if not design.steps:
            reviews = 2 * (settings.review_rounds if high else min(1, settings.review_rounds))
            revisions = reviews // (1 if settings.review_in_turn else 2) if high else 0
            add("planner", tasks * (2 + revisions), EXAMPLES_TOKENS + DESIGN_TOKENS, DESIGN_TOKENS)
            add("observer", tasks * reviews, DESIGN_TOKENS, VERDICT_TOKENS)
            design = _chain(design, MAX_STEPS if high else 1)
        if not experiment.drafts_only:
            RunCalls(tally, design, RunFacts(), tasks * times).add()
    judgings = [part for part in experiment.all_parts(study) if part.arm is None and not part.case.recipe]
    gradings = sum(part.is_grading for part in judgings)
    add("observer", (len(judgings) - gradings) * 2 * TIMES_IN_EACH_ORDER, 2 * draft, VERDICT_TOKENS)
    add("observer", gradings, draft, VERDICT_TOKENS)


def _chain(design: Design, length: int) -> Design:
    steps = [Step(id=str(at), agents=(STAND_IN_AGENT,), needs=(str(at - 1),) if at else ()) for at in range(length)]
    return design.but(agents=[Agent(id=STAND_IN_AGENT)], steps=steps)
