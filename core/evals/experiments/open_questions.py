"""The paper's open questions: a model judges the answer of AutoAgents against that of each other method."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

from ...batches.parent_plan import Case, Part
from ...errors import BadInput
from ...scoring import Winner
from .. import public_data, sources
from ..material import unread_notice
from ..methods import AUTOAGENTS, SINGLE_CALL
from ..scores import Row, Score, win_rate
from ..study import Study
from .base import Experiment, PartReader, Supply, awaiting_judge

RESULTS: dict[Winner, str] = {"first": "Won", "second": "Lost", "tie": "Tied"}


class OpenQuestions(Experiment):
    name = "open"
    title = "Open questions"
    about = (
        "AutoAgents answers open questions, and a model judges each answer against another method's. "
        "You can judge the pairs too, blind."
    )
    data_sets = sources.QUESTIONS
    data_set_titles: ClassVar = {"vicuna": "Vicuna", "mt-bench": "MT-bench"}
    methods = (AUTOAGENTS, SINGLE_CALL, "agentverse")
    required_methods = (AUTOAGENTS,)
    methods_label = "AutoAgents against"
    compares_pairs = True
    score_axis = "Wins, %"

    def cases(self, supply: Supply) -> list[Case]:
        return [case for file in supply.files for case in public_data.questions(file)]

    def chosen_methods(self, names: Sequence[str]) -> list[str]:
        if (chosen := super().chosen_methods(names)) == [AUTOAGENTS]:
            raise BadInput(
                "AutoAgents needs a method to be judged against. Choose single-call, agentverse-style or both."
            )
        return chosen

    def parts(self, study: Study, case: Case) -> Iterator[Part]:
        yield from super().parts(study, case)
        yield from _judgings(study, case)

    def row_titles(self, study: Study) -> dict[str, str]:
        return {f"against-{arm.name}": f"AutoAgents against {arm.title}" for arm in study.arms[1:]}

    def rows(self, study: Study, case: Case, reader: PartReader) -> Iterator[Row]:
        for judging, name in zip(_judgings(study, case), self.row_titles(study), strict=True):
            yield _row(judging, name, reader)

    def scores(self, study: Study, rows: Mapping[str, list[Row]]) -> list[Score]:
        return [win_rate(name, title, rows[name]) for name, title in self.row_titles(study).items()]

    def explanation(self, scores: Sequence[Score]) -> str:
        return "The score is the share of questions that AutoAgents won. A tie is no win, and a run that failed loses."

    def papers_figures(self, study: Study) -> dict[str, float]:
        return {
            "Wins against GPT-4": 76.3,
            "Wins against AgentVerse": 91.3,
            "Wins against GPT-4, judged by people": 62.5,
            "Wins against AgentVerse, judged by people": 77.5,
        }


def _judgings(study: Study, case: Case) -> list[Part]:
    ours, *rivals = (Part(case, arm) for arm in study.arms)
    return [Part(case, judged=(ours, rival)) for rival in rivals]


def _row(judging: Part, name: str, reader: PartReader) -> Row:
    """A run that failed loses to one that did not."""
    ours, theirs = (reader.row(run, name) for run in judging.judged)
    row = replace(ours, rival_run=theirs.run)
    if unfinished := [side for side in (ours, theirs) if side.status not in ("done", "failed")]:
        return replace(row, status=unfinished[0].status, score=None, note="")
    if ours.status == "failed":
        return replace(row, tie=theirs.status == "failed", note=f"AutoAgents failed. {ours.note}")
    if theirs.status == "failed":
        return replace(row, status="failed", score=100, note=f"The other method failed. {theirs.note}")
    if (judged := reader.row(judging, name)).status != "done":
        return awaiting_judge(row, judged)
    judgement = reader.judgement(judging)
    winner, (first, second) = judgement.winner, judgement.means
    note = f"{RESULTS[winner]}, {first:.1f} to {second:.1f}. {unread_notice(judgement.unread)}".strip()
    return replace(row, score=100 * (winner == "first"), tie=winner == "tie", note=note)
