"""What is doubtful about a result or an answer. Every place that shows or sends one gets its words from here."""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from ..execution.memory.long_term import PartlyRead, Result
from ..text import count

NOUNS = {"attachment": "the attachment", "input": "the output of", "draft": "the draft by"}
PLURALS = {"attachment": "these attachments:", "input": "the outputs of", "draft": "the drafts by"}


class DoubtCode(Enum):
    """The gravest first."""

    UNSOURCED_FIGURES = auto()
    FAILED_CHECK = auto()
    NOT_PASSED = auto()
    FLAGGED = auto()
    LEFT_OUT = auto()
    NO_ATTACHMENTS = auto()
    PARTLY_READ = auto()
    UNREADABLE = auto()
    OUT_OF_TOOL_TURNS = auto()
    UNUSED_VALUE = auto()
    PLAN_UNCHANGED = auto()
    EARLIER_EDIT = auto()


class Doubt(NamedTuple):
    code: DoubtCode
    text: str
    """For the person who ran the team."""
    plain_text: str = ""
    """For a reader of an export, who knows nothing of this app. Empty where `text` will do."""


def for_readers(doubts: Iterable[Doubt]) -> list[str]:
    return [doubt.plain_text or doubt.text for doubt in sorted(doubts, key=lambda doubt: doubt.code.value)]


def figure_doubts(figures: Sequence[str] | None) -> list[Doubt]:
    if not figures:
        return []
    text = f"Check {count(len(figures), 'figure')} not found in the sources: {'; '.join(figures)}."
    return [Doubt(DoubtCode.UNSOURCED_FIGURES, text)]


def answer_doubts(answer: Result, of_run: Iterable[Doubt]) -> list[Doubt]:
    """An answer repeats the run's work, so what is wrong with that work is a doubt about it too."""
    flags = (Doubt(DoubtCode.FLAGGED, flag) for flag in answer.flags)
    faults = (one for one in of_run if one.code in (DoubtCode.FAILED_CHECK, DoubtCode.NOT_PASSED, DoubtCode.FLAGGED))
    return [*figure_doubts(answer.figures_to_check), *flags, *_unread("The answer", "The answer", answer), *faults]


def output_doubts(result: Result) -> list[Doubt]:
    """For beside one step's output, where its verdict and its checks are shown apart."""
    return [*figure_doubts(result.figures_to_check), *_unread("This step", "This step", result)]


def step_doubts(label: str, result: Result, is_accepted: bool) -> Iterator[Doubt]:
    """A failed check, and what a step did not read, stay true after the person has accepted its output."""
    step, work = f"The step '{label}'", f"The work on '{label}'"
    if result.verdict == "left_out":
        text = f"The item '{label}' was left out, as you chose, so the result lacks it."
        yield Doubt(DoubtCode.LEFT_OUT, text, f"'{label}' was left out, so this does not cover it.")
        return
    if not is_accepted and result.verdict == "unverified" and not result.failed_checks:
        text = f"{step} is unverified: its last draft was not passed. {result.objections}".strip()
        yield Doubt(
            DoubtCode.NOT_PASSED, text, f"{work} is unverified: it did not pass its review. {result.objections}".strip()
        )
    elif not is_accepted:
        for flag in result.flags:
            yield Doubt(DoubtCode.FLAGGED, f"{step} is flagged. {flag}", f"{work} has a fault. {flag}")
    if not is_accepted and result.plan_change_failed:
        text = f"{step} called for a change of plan, which failed. The plan went on as it was."
        yield Doubt(DoubtCode.PLAN_UNCHANGED, text, f"{work} called for another approach, which was not taken.")
    for check in result.failed_checks:
        text = f"{step} failed a check. {check.detail}"
        yield Doubt(DoubtCode.FAILED_CHECK, text, f"{work} misses a requirement. {check.detail}")
    yield from _unread(step, work, result)


def _unread(subject: str, plain_subject: str, result: Result) -> Iterator[Doubt]:
    groups: dict[tuple[str, bool], list[PartlyRead]] = {}
    for material in result.partly_read:
        groups.setdefault((material.kind, material.excused), []).append(material)
    for materials in groups.values():
        text, plain_text = _partly_read(materials)
        yield Doubt(DoubtCode.PARTLY_READ, f"{subject} {text}", f"{plain_subject} {plain_text or text}")
    for label in result.condensed:
        yield Doubt(
            DoubtCode.PARTLY_READ,
            f"{subject} got the outputs of '{label}' condensed, since they did not fit, so details may be lost.",
            f"{plain_subject} rests on a summary of '{label}', so details may be missing.",
        )
    if result.out_of_tool_turns:
        yield Doubt(
            DoubtCode.OUT_OF_TOOL_TURNS,
            f"{subject} used all of its tool turns, so its work may be unfinished. Raise 'tool_turns' for more.",
            f"{plain_subject} was stopped at a limit, and may be unfinished.",
        )


def _partly_read(materials: list[PartlyRead]) -> tuple[str, str]:
    """Both wordings, each without its subject."""
    first, is_one = materials[0], len(materials) == 1
    listed = ", ".join(f"'{material.name}' ({_share(material)})" for material in materials)
    match first.kind:
        case "memory":
            share = _share(first)
            return f"read only part of its dynamic memory ({share}).", f"read only part of the earlier work ({share})."
        case "note":
            share = _share(first)
            return f"read only part of your note ({share}).", f"read only part of a request for changes ({share})."
        case "file" if first.excused:
            made = f"made {', '.join(repr(one.name) for one in materials)}"
            return f"{made}, which the Action Observer could not look at.", f"{made}, which no review has seen."
        case "file":
            text = f"wrote more than the Action Observer could read: it read only part of {listed}."
            return text, f"was reviewed only in part: {listed}."
        case "tool_result":
            text = f"read only the start and the end of a result of the {'tool' if is_one else 'tools'} {listed}."
            return text, "read only the start and the end of something that it looked up or computed."
    what = f"{(NOUNS if is_one else PLURALS)[first.kind]} {listed}"
    if first.excused:
        return f"read only part of {what}, but searched or computed on {'it' if is_one else 'them'}.", ""
    return f"read only part of {what}.", ""


def _share(material: PartlyRead) -> str:
    if material.unit == "picture":
        return "a picture without text, which its model was not shown"
    if material.unit != "character":
        return f"{material.read:,} of {material.whole:,} {material.unit}s"
    percent = 100 * material.read // material.whole
    return f"{percent}%" if percent else "under 1%" if material.read else "none"
