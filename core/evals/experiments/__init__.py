"""The experiments. To add one, subclass `Experiment` or `ScoredByCode`, and list it here."""

from .base import Experiment
from .judge_check import JudgeCheck
from .open_questions import OpenQuestions
from .tetris import Tetris
from .trivia import Ablations, Trivia
from .user_cases import UserCases
from .work import Work

__all__ = ["EXPERIMENTS", "Experiment"]

EXPERIMENTS: dict[str, Experiment] = {
    experiment.name: experiment
    for experiment in (Work(), Trivia(), Ablations(), OpenQuestions(), JudgeCheck(), Tetris(), UserCases())
}
