"""The experiments. To add one, subclass `Experiment` or `ScoredByCode`, and list it here."""

from .base import Experiment
from .generated_work import GeneratedWork
from .paper import Ablations, JudgeCheck, OpenQuestions, Tetris, Trivia
from .user_cases import UserCases

__all__ = ["EXPERIMENTS", "Experiment"]

EXPERIMENTS: dict[str, Experiment] = {
    experiment.name: experiment
    for experiment in (GeneratedWork(), Trivia(), Ablations(), OpenQuestions(), JudgeCheck(), Tetris(), UserCases())
}
