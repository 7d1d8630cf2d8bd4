"""What a task demands of its result. A model quotes each demand, and code makes a check or a criterion of it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import Literal

from pydantic import Field

from ..text.figures import DIGITS
from ..text.numbers import readings
from ..text.quotes import find_quote
from ..text.strings import fold, one_line
from ..text.words import count_words, sentences
from . import edits
from .checks import MAX_ENTRIES, PAGED, Checks
from .model import Design, Step
from .repairs import Repair, Repaired, with_joining_step
from .revision import ReplyModel

ABOUT = 0.2
"""The leeway, either way, of a length that is given only roughly."""
MIN_STATEMENT_WORDS = 3
MAX_KEYWORD_WORDS = 2
"""A longer phrase is a check only where the task has it in quotation marks."""
QUOTED = re.compile(r"""(?<!\w)["“„«「『'‘`]\s*([^\n]+?)\s*["”“»」』'’`](?!\w)""")
PLACEHOLDER = re.compile(r"\[([^\[\]\n]+)\]|<([^<>\n]+)>|(?<!\{)\{([^{}\n]+)\}(?!\})")
RANGE = re.compile(rf"({DIGITS})(?: ?[-–~] ?| \w{{1,3}} )({DIGITS})")
"""Such as "80-100" or "80 and 100", of which a model may name only one end."""
NOT_ASKED = "That was dropped. Add it to the step if you want it."


RequirementKind = Literal[
    "min_words", "max_words", "about_words", "max_pages", "contains", "excludes", "file", "tests", "other"
]


class Requirement(ReplyModel):
    quote: str = Field(description="words of the task")
    kind: RequirementKind
    value: str = ""


def with_requirements(design: Design, requirements: Sequence[Requirement]) -> Repaired:
    """Gives the last step each requirement that the task really has, unless some step checks it already.

    A table is judged by its evidence, so one that is the result gets a step after it only for a check on what it
    must have.
    """
    scattered = _scattered_keywords(requirements, design.task)
    requirements = [one for one in requirements if one not in scattered]
    repairs = [_not_keywords(design, scattered)] if scattered else []
    if design.result_step.for_each or design.only_answers(design.result_step):
        quoted = QUOTED.findall(design.task)
        checkable = [one for one in requirements if _as_checks(one, design)]
        if not any(one.value in quoted if one.kind == "contains" else one.kind != "excludes" for one in checkable):
            return design, [*repairs, *(_not_for_table(design, one) for one in checkable)]
        design = with_joining_step(design, [design.result_step.id])
    last = design.result_step
    checks, criteria = last.checks, list(last.criteria)
    for one in requirements[:MAX_ENTRIES]:
        if values := _as_checks(one, design):
            checks = _with_values(checks, values, design)
        elif fold(one.quote) in (fold(item.name) for item in design.attachments):
            continue  # it only names what was given
        elif criterion := _as_criterion(one, design.task):
            criteria = _with_criterion(criteria, criterion)
        else:
            problem = f'The Planner quoted "{one_line(one.quote)}", which the task does not say.'
            repairs.append(Repair(target=last.id, problem=problem, remedy=NOT_ASKED))
    for module, tests in _tested_modules(design):
        checks = _with_values(checks, {"files": [module], "tests": [tests]}, design)
    return edits.change(design, last.id, {"checks": checks, "criteria": criteria[:MAX_ENTRIES]}), repairs


def _with_criterion(criteria: list[str], new: str) -> list[str]:
    """Of two criteria of which one is a part of the other, the longer stands."""
    if any(find_quote(new, known) for known in criteria):
        return criteria
    return list(dict.fromkeys([*(new if find_quote(known, new) else known for known in criteria), new]))


def _scattered_keywords(requirements: Sequence[Requirement], task: str) -> list[Requirement]:
    """A task gives its keywords in quotation marks, or together. Other bare words are the model's own pick."""
    quoted = set(map(fold, QUOTED.findall(task)))
    keywords = (one for one in requirements if one.kind == "contains")
    bare = [one for one in keywords if one.quote == one.value and fold(one.value) not in quoted]
    are_together = any(all(find_quote(one.value, sentence) for one in bare) for sentence in sentences(task))
    return [] if are_together else bare


def _not_keywords(design: Design, scattered: Sequence[Requirement]) -> Repair:
    words = ", ".join(f'"{one_line(one.value)}"' for one in scattered)
    problem = f"The Planner wanted a check for {words}, but the task has no such list of keywords."
    return Repair(target=design.result_step.id, problem=problem, remedy=NOT_ASKED)


def _not_for_table(design: Design, one: Requirement) -> Repair:
    problem = f'The result is a table of the attachments\' own words, so it is not checked for "{one_line(one.value)}".'
    return Repair(target=design.result_step.id, problem=problem, remedy="To have that checked, add a step after it.")


def without_unasked_checks(design: Design, before: Design, request: str = "") -> Repaired:
    """Drops each new check on words or wording whose value is in neither the task nor the `request`."""
    steps, repairs, source, earlier = [], [], f"{design.task}\n{request}", before.steps_by_id()
    for step in design.steps:
        old, checks = earlier.get(step.id, Step(id="")).checks, step.checks
        for name in ("min_words", "max_words"):
            if (limit := getattr(checks, name)) not in (None, getattr(old, name)) and not states_limit(source, limit):
                checks = checks.but(**{name: None})
        for name in ("contains", "excludes"):
            asked = (one for one in getattr(checks, name) if one in getattr(old, name) or _is_phrase_of(source, one))
            checks = checks.but(**{name: list(asked)})
        dropped = {
            name: [one for one in value if one not in getattr(checks, name)] if isinstance(value, tuple) else value
            for name, value in step.checks
            if value != getattr(checks, name)
        }
        if dropped:
            problem = f"'{step.label}' was to be checked that it {Checks(**dropped)}, which nobody asked for."
            repairs.append(Repair(target=step.id, problem=problem, remedy=NOT_ASKED))
        steps.append(step.but(checks=checks))
    return design.but(steps=steps), repairs


def states_limit(text: str, limit: int) -> bool:
    """Whether the text has this number. It may be off by one, since "under 200" is at most 199."""
    return any(abs(number - limit) <= 1 for number in _whole_numbers(text))


def sentence_with_number(quote: str, task: str) -> str:
    """The quote or, if the task does not have it, the task's only sentence with the quote's first number."""
    numbers = set(_whole_numbers(quote)[:1])
    found = [text.strip() for text in sentences(task) if numbers & set(_whole_numbers(text))]
    return found[0] if len(found) == 1 and not find_quote(quote, task) else quote


def _as_checks(one: Requirement, design: Design) -> dict[str, object]:
    """The checks for a requirement, by name. None where code cannot confirm its value."""
    span = find_quote(one.quote, design.task)
    quote = design.task[slice(*span)] if span else ""
    if one.kind == "max_pages":  # the number may be a word, as in "a one-page memo"
        saves_pages = any(PurePosixPath(name).suffix.lower() in PAGED for name in design.result_step.checks.files)
        number = next(iter(_whole_numbers(one.value)), 0)
        return {"max_pages": number} if span and number and saves_pages else {}
    if one.kind.endswith("_words"):
        number = next(iter(_whole_numbers(one.value) or _whole_numbers(quote)), 0)
        if not (number and states_limit(quote, number)):
            return {}
        if (ends := RANGE.search(quote)) and (low := _whole_numbers(ends[1])[:1]) < (
            high := _whole_numbers(ends[2])[:1]
        ):
            return {"min_words": min(low, default=None), "max_words": high[0]}
        about = {"min_words": round(number * (1 - ABOUT)), "max_words": round(number * (1 + ABOUT))}
        return dict(about) if one.kind == "about_words" else {one.kind: number}
    if one.kind in ("contains", "excludes"):
        phrase = marked[1] if (marked := QUOTED.fullmatch(one.value)) else one.value
        # A model may reword what leads up to a phrase. The task's own quotation marks then show that it is one.
        quote = quote if any(map(str.isalnum, phrase)) else _sentence_of(one.quote, design.task)
        is_keyword = count_words(phrase) <= MAX_KEYWORD_WORDS and quote and _is_phrase_of(quote, phrase)
        is_asked = is_keyword or fold(phrase) in map(fold, QUOTED.findall(design.task))
        return {one.kind: [phrase]} if is_asked and _is_phrase_of(design.task, phrase) else {}
    attached = {fold(item.name): item.name for item in design.attachments}
    is_named = bool(PurePosixPath(one.value).suffix and find_quote(one.value, design.task))
    if one.kind == "file" and is_named and fold(one.value) not in attached:
        return {} if any(Checks(files=[one.value]).faults()) else {"files": [one.value]}
    if one.kind == "tests" and span:
        named = [attached.get(fold(one.value), one.value)] if is_named or fold(one.value) in attached else []
        tests = [name for name in named or attached.values() if _is_test_file(name)]
        return {"tests": tests} if tests and not any(Checks(tests=tests).faults()) else {}
    return {}


def _as_criterion(one: Requirement, task: str) -> str:
    """The model's statement or the quote. For a single word or a quote that is half right, the task's own sentence."""
    is_found = find_quote(one.quote, task)
    if is_found and count_words(one.quote) > 1:
        return one.value if one.kind == "other" and count_words(one.value) >= MIN_STATEMENT_WORDS else one.quote
    return _sentence_of(one.quote, task) if is_found or one.kind == "other" else ""


def _sentence_of(quote: str, task: str) -> str:
    """The task's first sentence that has either half of the quote."""
    words = quote.split()
    halves = (" ".join(half) for half in (words[len(words) // 2 :], words[: -(-len(words) // 2)]))
    return " ".join(next((text for half in halves for text in sentences(task) if find_quote(half, text)), "").split())


def _with_values(checks: Checks, values: dict[str, object], design: Design) -> Checks:
    for name, value in values.items():
        had = [getattr(one, name) for one in (checks, *(step.checks for step in design.steps[:-1]))]
        if isinstance(value, list):
            new = [one for one in value if not any(one in entries for entries in had)]
            checks = checks.but(**{name: [*had[0], *new][:MAX_ENTRIES]})
        elif had[0] is None and (value not in had or not any(step.checks.files for step in design.steps[:-1])):
            checks = checks.but(**{name: value})  # an earlier step keeps a limit only where it saves the text
    return checks


def _tested_modules(design: Design) -> Iterator[tuple[str, str]]:
    """Each module that the task names, that is not attached, and whose tests are, by pytest's way of naming them."""
    names = {PurePosixPath(item.name).name: item.name for item in design.attachments}
    for name, path in names.items():
        module = name.removeprefix("test_")
        if _is_test_file(name) and module not in names and find_quote(module, design.task):
            yield module, path


def _is_test_file(name: str) -> bool:
    return any(PurePosixPath(name.lower()).match(pattern) for pattern in ("test_*.py", "*_test.py"))


def _is_phrase_of(text: str, phrase: str) -> bool:
    """A mark such as a comma is asked for by its name. A placeholder such as `[value]` is no phrase."""
    if not any(map(str.isalnum, phrase)):
        return bool(phrase)
    placeholders = {fold("".join(groups)) for groups in PLACEHOLDER.findall(text)}
    return bool(find_quote(phrase, text)) and fold(phrase) not in placeholders and not PLACEHOLDER.search(phrase)


def _whole_numbers(text: str) -> list[int]:
    return [int(value) for digits in re.findall(DIGITS, text) for value in readings(digits) if value == int(value)]
