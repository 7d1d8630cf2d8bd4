"""How often a model, as a judge, agrees with the people who labelled FairEval's pairs of answers."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ...batches.parent_plan import Case, Part
from ...scoring import Winner
from .. import public_data, sources
from ..scores import Row, Score, share, win_rate
from ..study import Study
from .base import Experiment, PartReader, Supply

JUDGE = "judge"
PICKS: dict[Winner, str] = {"first": "ChatGPT's answer", "second": "Vicuna's answer", "tie": "a tie"}


class JudgeCheck(Experiment):
    name = "judge"
    title = "Check of the judge"
    about = "How often your model, as a judge, prefers the answer that FairEval's human judges preferred."
    data_sets = sources.LABELLED_PAIRS
    score_axis = None

    def cases(self, supply: Supply) -> list[Case]:
        return public_data.labelled_pairs(supply.files)

    def parts(self, study: Study, case: Case) -> Iterator[Part]:
        yield Part(case)

    def row_titles(self, study: Study) -> dict[str, str]:
        return {JUDGE: "The judge"}

    def rows(self, study: Study, case: Case, reader: PartReader) -> Iterator[Row]:
        if (row := reader.row(Part(case), JUDGE)).status == "done":
            winner = reader.judgement(Part(case)).winner
            note = f"The judge chose {PICKS[winner]}, and people chose {PICKS[case.preferred]}."
            row = replace(row, score=100 * (winner == case.preferred), note=note)
        yield row

    def scores(self, study: Study, rows: Mapping[str, list[Row]]) -> list[Score]:
        ended = {row.task for row in rows[JUDGE]}
        labels = Counter(case.preferred for case in study.cases if case.number in ended)
        return [
            win_rate(JUDGE, self.row_titles(study)[JUDGE], rows[JUDGE]),
            share("commoner", "Always the commoner answer", max(labels.values(), default=0), labels.total()),
        ]

    def explanation(self, scores: Sequence[Score]) -> str:
        return "A judge is of use only if it clearly beats always picking the commoner answer."
