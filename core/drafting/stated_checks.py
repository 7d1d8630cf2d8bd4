"""Extracts the checks that a task states explicitly, such as a word limit or a file name."""

import re

from ..design.checks import Checks
from ..design.model import Design
from ..llm.messages import Json
from ..text.strings import fold

NUMBER = r"(\d{1,3}(?:,\d{3}){1,2}|\d{1,9})"
MAX_WORDS = re.compile(
    rf"\b(?:under|below|within|at most|up to|(?:no|not) (?:more|longer) than|(?<!no )(?<!not )(?:fewer|less) than"
    rf"|max(?:imum)?(?: of)?\.?) {NUMBER} words\b|\b{NUMBER} words (?:or (?:fewer|less)|at most|max)",
    re.I,
)
MIN_WORDS = re.compile(rf"\b(?:at least|(?:no|not) (?:fewer|less) than|minimum(?: of)?) {NUMBER} words\b", re.I)
RANGE_OF_WORDS = re.compile(rf"\b(?:between {NUMBER} and |(?<!from ){NUMBER}(?: to | ?[-–] ?)){NUMBER} words\b", re.I)
FILE = re.compile(r"(?<![\w./-])[\w-]+\.(?:py|md|txt|csv|json|html|docx|pptx|xlsx|pdf|png)\b", re.I)
TEST_FILE = re.compile(r"(^|/)test_[^/]*\.py$|_test\.py$", re.I)
QUOTED = re.compile(r'["“]([^"“”\n]{1,80})["”]')
INSTRUCTED = re.compile(
    r"(?:\b(?P<must>must|should)|\bnever|\bnot|n['’]t) (?:contain|include|mention|say|use) (?:the (?:word|phrase)s? )?"
    rf"(?P<phrases>(?:{QUOTED.pattern},? ?(?:and |or )?)+)",
    re.I,
)


def stated_values(design: Design) -> dict[str, list[str] | list[int]]:
    """For each kind of check, the candidate values found in the task."""
    task, attached = design.task, [item.name for item in design.attachments]
    names = list(dict.fromkeys(FILE.findall(task)))
    ranges = [ends for ends in map(_numbers_in, RANGE_OF_WORDS.finditer(task)) if ends[0] < ends[-1]]
    found: dict[str, list[str] | list[int]] = {
        "files": [name for name in names if fold(name) not in map(fold, attached)],
        "contains": _phrases(task, forbidden=False),
        "excludes": _phrases(task, forbidden=True),
        "min_words": sorted({*_numbers(MIN_WORDS, task), *(ends[0] for ends in ranges)}),
        "max_words": sorted({*_numbers(MAX_WORDS, task), *(ends[-1] for ends in ranges)}),
        "tests": [name for name in dict.fromkeys([*attached, *names]) if TEST_FILE.search(name)],
    }
    return {name: values for name, values in found.items() if values}


def schema_constraints(design: Design) -> dict[str, Json | None]:
    """Restrict the schema's checks to stated values. Otherwise a small model fills in all, and no draft passes."""
    if not (offered := stated_values(design)):
        return {"steps.checks": None}
    narrowed: dict[str, Json | None] = dict.fromkeys(f"steps.checks.{name}" for name in Checks.model_fields)
    for name, values in offered.items():
        is_number = Checks.is_number(name)
        narrowed[f"steps.checks.{name}"] = (
            {"enum": [*values, None]} if is_number else {"enum": values, "maxItems": len(values)}
        )
    return narrowed


def unchecked_limit(design: Design) -> Checks:
    """The task's minimum and maximum word counts, where it states exactly one and no step checks any."""
    offered = stated_values(design)
    limits = {name: offered[name][0] for name in ("min_words", "max_words") if len(offered.get(name, ())) == 1}
    return Checks.model_validate(
        {name: limit for name, limit in limits.items() if not any(getattr(step.checks, name) for step in design.steps)}
    )


def _phrases(task: str, forbidden: bool) -> list[str]:
    """The quoted phrases that may be forbidden (or required): all, unless the preceding words say the opposite."""
    opposite = {
        phrase
        for found in INSTRUCTED.finditer(task)
        if bool(found["must"]) == forbidden
        for phrase in QUOTED.findall(found["phrases"])
    }
    return [phrase for phrase in dict.fromkeys(QUOTED.findall(task)) if phrase not in opposite]


def _numbers(pattern: re.Pattern[str], task: str) -> list[int]:
    return [number for found in pattern.finditer(task) for number in _numbers_in(found)]


def _numbers_in(found: re.Match[str]) -> list[int]:
    return [int(number.replace(",", "")) for number in found.groups() if number]
