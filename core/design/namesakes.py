"""Builds labels that distinguish designs or saved teams with the same title."""

from collections.abc import Callable, Mapping
from itertools import takewhile
from operator import eq

from ..text.strings import count, one_line
from .diff import diff
from .model import Design

FACTS: tuple[Callable[[Design], str], ...] = (
    lambda design: count(len(design.agents), "agent"),
    lambda design: count(len(design.steps), "step"),
    lambda design: f"{design.settings.effort} effort",
)
EXCERPT_WIDTH = 40


def differences(designs: Mapping[str, Design]) -> dict[str, str]:
    """For each id, a short description that distinguishes its design from the others."""
    differing = [fact for fact in FACTS if len(set(map(fact, designs.values()))) > 1]
    facts = {id_: [fact(design) for fact in differing] for id_, design in designs.items()}
    for id_, twin in _duplicates(facts).items():
        facts[id_] += _first_change(designs[twin], designs[id_])
    for number, id_ in enumerate(_duplicates(facts), 1):
        facts[id_].append(f"number {number}")
    return {id_: ", ".join(known) for id_, known in facts.items()}


def _duplicates(facts: Mapping[str, list[str]]) -> dict[str, str]:
    """Maps each id whose facts are not yet unique to another id with the same facts."""
    return {id_: other for id_ in facts for other in facts if other != id_ and facts[other] == facts[id_]}


def _first_change(other: Design, design: Design) -> list[str]:
    for change in diff(other, design):
        if not change.is_whole_row:
            return [f"{change.field.replace('_', ' ')}: {_excerpt(change.after, change.before) or 'none'}"]
        if change.target in design.agents_by_id() or change.target in design.steps_by_id():
            return [f"with {one_line(design.label(change.target), EXCERPT_WIDTH)}"]
    return []


def _excerpt(text: str, other: str) -> str:
    """A short excerpt of `text`. A long text is shown from just before the first word that differs from `other`."""
    words = text.split()
    start = len(list(takewhile(bool, map(eq, words, other.split())))) - 2
    if len(text) <= EXCERPT_WIDTH or start <= 0:
        return one_line(text, EXCERPT_WIDTH)
    return one_line("…" + " ".join(words[start:]), EXCERPT_WIDTH)
