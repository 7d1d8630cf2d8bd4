"""The paper's Trivia Creative Writing, and its ablations on the same tasks."""

from collections.abc import Sequence
from typing import ClassVar

from ...batches.parent_plan import Case
from ...scoring import TaskScore
from ...text import count
from .. import public_data, sources
from ..mentions import score_story
from ..methods import ABLATIONS, AUTOAGENTS, SINGLE_CALL, TITLES
from ..study import Study
from .base import ScoredByCode, Supply

# By the number of questions in a story, and in the order of `Trivia.methods`.
PAPERS_SCORES = {5: (74.6, 67.1, 79.1, 79.9, 82.0), 10: (77.0, 68.5, 83.0, 84.7, 85.9)}


class _Stories(ScoredByCode):
    data_sets = sources.TRIVIA
    data_set_titles: ClassVar = {"5": "5 questions a story", "10": "10 questions a story"}

    def cases(self, supply: Supply) -> list[Case]:
        return [case for file in supply.files for case in public_data.trivia(file)]

    def score(self, case: Case, method: str, result: str) -> TaskScore:
        return score_story(case, method, result)


class Trivia(_Stories):
    name = "trivia"
    title = "Trivia Creative Writing"
    about = (
        "Each method writes a story that must mention the answers to trivia questions. "
        "The score is the share of answers that the story holds."
    )
    methods = (SINGLE_CALL, "cot", "spp-profile", "spp", AUTOAGENTS)

    def study_title(self, cases: Sequence[Case]) -> str:
        return f"{self.title}, N={len(cases[0].expected)}, {count(len(cases), 'task')}"

    def papers_figures(self, study: Study) -> dict[str, float]:
        scores = PAPERS_SCORES.get(len(study.cases[0].expected), ())
        return {TITLES[name]: score for name, score in zip(self.methods, scores, strict=False)}


class Ablations(_Stories):
    name = "ablations"
    title = "Ablations"
    about = "The trivia tasks, with one part of the method switched off at a time."
    methods = (AUTOAGENTS, *ABLATIONS)
    limit = 20

    def papers_figures(self, study: Study) -> dict[str, float]:
        scores = {AUTOAGENTS: 90.0, "no-observers": 87.0, "no-self-refinement": 87.0, "no-dynamic-memory": 89.0}
        return {TITLES[name]: score for name, score in scores.items()}
