"""Steps that only collect facts, as the built-in model's plans have them. Their output is a list of points."""

import re

from .model import Step

NOTES_ONLY = "Give short bullet points, and nothing else."


def takes_notes(step: Step) -> bool:
    return NOTES_ONLY in step.instruction


def points_in(notes: str) -> list[str]:
    return re.findall(r"^- +(.*\S)", notes, re.M)
