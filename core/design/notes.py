"""Steps that only collect facts, as the built-in model's plans have them. Their output is a list of points."""

import re

from .model import Step

NOTES_ONLY = "Give short bullet points, and nothing else."
SENTENCE_WORDS = 5


def takes_notes(step: Step) -> bool:
    return NOTES_ONLY in step.instruction


def points_in(notes: str) -> list[str]:
    return [_without_question(point) for point in re.findall(r"^- +(.*\S)", notes, re.M) if not point.endswith("?")]


def _without_question(point: str) -> str:
    """A point may repeat the question that it answers. A whole sentence can do without it."""
    answer = point.rpartition("? ")[2].removeprefix("Answer:").strip()
    return answer if len(answer.split()) >= SENTENCE_WORDS else point
