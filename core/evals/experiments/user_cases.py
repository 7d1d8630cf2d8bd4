"""The person's own tasks and teams. Code looks for a case's words, and a model grades by its rubric."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean

from ...scoring import TaskScore
from .. import own_cases
from ..material import unread_notice
from ..mentions import score_words
from ..methods import AUTOAGENTS, SINGLE_CALL
from ..scores import Row
from ..study import Case, Part, Study
from .base import PartReader, ScoredByCode, Supply, awaiting_judge


class UserCases(ScoredByCode):
    name = "cases"
    title = "Your own cases"
    about = "Your tasks, done by your saved teams and by a single call. This is how to test a change to a team."
    takes_teams = True
    suggested_limit = None
    methods = (SINGLE_CALL,)
    optional_methods = (AUTOAGENTS,)

    def cases(self, supply: Supply) -> list[Case]:
        return [case for file in supply.files for case in own_cases.read(*file)]

    def parts(self, study: Study, case: Case) -> Iterator[Part]:
        yield from (runs := list(super().parts(study, case)))
        if case.rubric:
            yield from (Part(case, judged=(run,)) for run in runs)

    def score(self, case: Case, method: str, result: str) -> TaskScore:
        return score_words(case, result)

    def scored_row(self, run: Part, row: Row, reader: PartReader) -> Row:
        """A case with both words and a rubric scores the mean of the two."""
        scores = [reader.score(run, self.score)] if run.case.expected else []
        if run.case.rubric:
            grading = Part(run.case, judged=(run,))
            if (graded := reader.row(grading, row.method)).status != "done":
                return awaiting_judge(row, graded)
            grade = reader.grade(grading)
            note = f"Graded {grade.score:g} of 10: {grade.reasons} {unread_notice(grade.unread)}".strip()
            scores.append(TaskScore(score=100 * (grade.score - 1) / 9, note=note))
        return replace(row, score=fmean(one.score for one in scores), note=" ".join(one.note for one in scores))
