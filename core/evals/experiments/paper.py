"""The paper's experiments: Trivia Creative Writing, ablations, open questions, the judge check and Tetris."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

from ...batches.parent_plan import Case, Part, Winner
from ...errors import BadInput
from ...text.strings import count
from ..datasets import public_data
from ..scoring.expectations import score_story
from ..scoring.grades import TaskScore
from ..scoring.judge import unread_notice
from ..scoring.scores import Row, Score, share, win_rate
from ..study import ABLATIONS, AUTOAGENTS, SINGLE_CALL, TITLES, Study
from .base import Experiment, PartReader, ScoredByCode, TaskSource, awaiting_judge

# By the number of questions in a story, and in the order of `Trivia.methods`.
PAPERS_SCORES = {5: (74.6, 67.1, 79.1, 79.9, 82.0), 10: (77.0, 68.5, 83.0, 84.7, 85.9)}
OUTCOME_LABELS: dict[Winner, str] = {"first": "Won", "second": "Lost", "tie": "Tied"}
JUDGE = "judge"
CHOICE_LABELS: dict[Winner, str] = {"first": "ChatGPT's answer", "second": "Vicuna's answer", "tie": "a tie"}


class _Stories(ScoredByCode):
    data_sets = public_data.TRIVIA
    data_set_titles: ClassVar = {"5": "5 questions a story", "10": "10 questions a story"}

    def cases(self, supply: TaskSource) -> list[Case]:
        return [case for file in supply.files for case in public_data.trivia(file)]

    def score(self, case: Case, method: str, result: str) -> TaskScore:
        return score_story(case, method, result)


class Trivia(_Stories):
    name = "trivia"
    title = "Trivia Creative Writing"
    about = (
        "Each method writes a story that must mention the answers to trivia questions. "
        "The score is the share of answers that the story contains."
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


class OpenQuestions(Experiment):
    name = "open"
    title = "Open questions"
    about = (
        "AutoAgents answers open questions, and a model judges each answer against another method's. "
        "You can judge the pairs too, blind."
    )
    data_sets = public_data.QUESTIONS
    data_set_titles: ClassVar = {"vicuna": "Vicuna", "mt-bench": "MT-bench"}
    methods = (AUTOAGENTS, SINGLE_CALL, "agentverse")
    required_methods = (AUTOAGENTS,)
    methods_label = "AutoAgents against"
    compares_pairs = True
    score_axis = "Wins, %"

    def cases(self, supply: TaskSource) -> list[Case]:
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
            yield _comparison_row(judging, name, reader)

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


def _comparison_row(judging: Part, name: str, reader: PartReader) -> Row:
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
    note = f"{OUTCOME_LABELS[winner]}, {first:.1f} to {second:.1f}. {unread_notice(judgement.unread)}".strip()
    return replace(row, score=100 * (winner == "first"), tie=winner == "tie", note=note)


class JudgeCheck(Experiment):
    name = "judge"
    title = "Check of the judge"
    about = "How often your model, as a judge, prefers the answer that FairEval's human judges preferred."
    data_sets = public_data.LABELLED_PAIRS
    score_axis = None

    def cases(self, supply: TaskSource) -> list[Case]:
        return public_data.labelled_pairs(supply.files)

    def parts(self, study: Study, case: Case) -> Iterator[Part]:
        yield Part(case)

    def row_titles(self, study: Study) -> dict[str, str]:
        return {JUDGE: "The judge"}

    def rows(self, study: Study, case: Case, reader: PartReader) -> Iterator[Row]:
        if (row := reader.row(Part(case), JUDGE)).status == "done":
            winner = reader.judgement(Part(case)).winner
            note = f"The judge chose {CHOICE_LABELS[winner]}, and people chose {CHOICE_LABELS[case.preferred]}."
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


class Tetris(Experiment):
    name = "tetris"
    title = "The Tetris case"
    about = "The Planner drafts a team for a Tetris game in Python, once with the observers and once without."
    takes_data = False
    has_one_task = True
    methods = (AUTOAGENTS, "no-observers")
    drafts_only = True

    def cases(self, supply: TaskSource) -> list[Case]:
        return [Case(title="A Tetris game in Python", task="Write a Tetris game in Python.")]

    def study_title(self, cases: Sequence[Case]) -> str:
        return self.title

    def rows(self, study: Study, case: Case, reader: PartReader) -> Iterator[Row]:
        for arm in study.arms:
            yield reader.row(Part(case, arm), arm.name)

    def scores(self, study: Study, rows: Mapping[str, list[Row]]) -> list[Score]:
        return []
