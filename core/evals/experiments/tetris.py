"""The paper's case study of the observers."""

from collections.abc import Iterator, Mapping, Sequence

from ...batches.parent_plan import Case, Part
from ..methods import AUTOAGENTS
from ..scores import Row, Score
from ..study import Study
from .base import Experiment, PartReader, Supply


class Tetris(Experiment):
    name = "tetris"
    title = "The Tetris case"
    about = "The Planner drafts a team for a Tetris game in Python, once with the observers and once without."
    takes_data = False
    has_one_task = True
    methods = (AUTOAGENTS, "no-observers")
    drafts_only = True

    def cases(self, supply: Supply) -> list[Case]:
        return [Case(title="A Tetris game in Python", task="Write a Tetris game in Python.")]

    def study_title(self, cases: Sequence[Case]) -> str:
        return self.title

    def rows(self, study: Study, case: Case, reader: PartReader) -> Iterator[Row]:
        for arm in study.arms:
            yield reader.row(Part(case, arm), arm.name)

    def scores(self, study: Study, rows: Mapping[str, list[Row]]) -> list[Score]:
        return []
