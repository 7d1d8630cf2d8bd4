"""The experiments, the methods that each compares, and what the paper reports for them."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from ..errors import BadInput
from ..text import fold, one_line, suggest
from . import own_cases, public_data, sources
from .public_data import File
from .sources import Source
from .study import AUTOAGENTS, Case, Study

TETRIS = "Write a Tetris game in Python."

TITLES = {
    "standard": "Standard",
    "cot": "CoT",
    "spp-profile": "SPP-Profile",
    "spp": "SPP",
    "agentverse": "AgentVerse-style",
    AUTOAGENTS: "AutoAgents",
    "no-observers": "Without observers",
    "no-self-refinement": "Without self-refinement",
    "no-dynamic-memory": "Without dynamic memory",
    "no-collaboration": "Without collaborative refinement",
}
ABLATIONS: dict[str, dict[str, object]] = {
    "no-observers": {"review_rounds": 0},
    "no-self-refinement": {"self_critique": False, "step_rounds": 1},
    "no-dynamic-memory": {"dynamic_memory": "direct"},
    "no-collaboration": {"collaborate": False},
}


@dataclass(frozen=True)
class Experiment:
    name: str
    title: str
    about: str
    read: Callable[[Sequence[File]], list[Case]]
    methods: tuple[str, ...] = ()
    """Those that run unless others are chosen."""
    optional: tuple[str, ...] = ()
    data_sets: Mapping[str, tuple[Source, ...]] = field(default_factory=dict)
    limit: int | None = None

    def chosen(self, names: Sequence[str]) -> list[str]:
        """In the experiment's own order, however they were spelt."""
        known = {_plain(spelling): name for name in self.methods + self.optional for spelling in (name, TITLES[name])}
        typed = [part for name in names for part in name.split(",")]
        if unknown := [name for name in typed if _plain(name) not in known]:
            way_out = suggest(unknown[0], self.methods + self.optional)
            raise BadInput(f"This experiment has no method {one_line(unknown[0], 40)!r}. {way_out}")
        wanted = {known[_plain(name)] for name in typed} or set(self.methods)
        if self.name == "open":
            wanted.add(AUTOAGENTS)
            if len(wanted) == 1:
                raise BadInput("AutoAgents needs a method to be judged against. Choose standard, agentverse or both.")
        return [name for name in self.methods + self.optional if name in wanted]


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", fold(name))


def _each(read: Callable[[File], list[Case]]) -> Callable[[Sequence[File]], list[Case]]:
    return lambda files: [case for file in files for case in read(file)]


EXPERIMENTS = {
    experiment.name: experiment
    for experiment in (
        Experiment(
            "trivia",
            "Trivia Creative Writing",
            "Each method writes a story that must mention the answers to trivia questions. "
            "The score is the share of answers that the story holds.",
            _each(public_data.trivia),
            ("standard", "cot", "spp-profile", "spp", AUTOAGENTS),
            data_sets=sources.TRIVIA,
        ),
        Experiment(
            "ablations",
            "Ablations",
            "The trivia tasks, with one part of the method switched off at a time.",
            _each(public_data.trivia),
            (AUTOAGENTS, *ABLATIONS),
            data_sets=sources.TRIVIA,
            limit=20,
        ),
        Experiment(
            "open",
            "Open questions",
            "AutoAgents answers open questions, and a model judges each answer against another method's. "
            "You can judge the pairs too, blind.",
            _each(public_data.questions),
            (AUTOAGENTS, "standard", "agentverse"),
            data_sets=sources.QUESTIONS,
        ),
        Experiment(
            "judge",
            "Check of the judge",
            "How often your model, as a judge, prefers the answer that FairEval's human judges preferred.",
            public_data.labelled_pairs,
            data_sets=sources.LABELLED_PAIRS,
        ),
        Experiment(
            "tetris",
            "The Tetris case",
            "The Planner drafts a team for a Tetris game in Python, once with the observers and once without.",
            lambda _: [Case(title="A Tetris game in Python", task=TETRIS)],
            (AUTOAGENTS, "no-observers"),
        ),
        Experiment(
            "cases",
            "Your own cases",
            "Your tasks, done by your saved teams and by a single call. This is how to test a change to a team.",
            _each(lambda file: own_cases.read(*file)),
            ("standard",),
            optional=(AUTOAGENTS,),
        ),
    )
}


def papers_figures(study: Study) -> dict[str, float]:
    """What Chen et al. report for GPT-4, in percent."""
    questions = len(study.cases[0].expected)
    if study.experiment == "trivia" and questions in (5, 10):
        scores = (74.6, 67.1, 79.1, 79.9, 82.0) if questions == 5 else (77.0, 68.5, 83.0, 84.7, 85.9)
        return {TITLES[name]: score for name, score in zip(EXPERIMENTS["trivia"].methods, scores, strict=True)}
    if study.experiment == "ablations":
        ablated = {AUTOAGENTS: 90.0, "no-observers": 87.0, "no-self-refinement": 87.0, "no-dynamic-memory": 89.0}
        return {TITLES[name]: score for name, score in ablated.items()}
    if study.experiment == "open":
        return {
            "Wins against GPT-4": 76.3,
            "Wins against AgentVerse": 91.3,
            "Wins against GPT-4, judged by people": 62.5,
            "Wins against AgentVerse, judged by people": 77.5,
        }
    return {}
