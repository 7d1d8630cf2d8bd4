"""Summarises how far a result can be trusted."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from ..design.checks import PAGED
from ..documents.file_types import suffix
from ..execution.evidence.cells import REVIEWED, Cell
from ..execution.memory.long_term import CheckResult, CriterionResult
from ..text.strings import as_sentence, count
from .delivery import Delivery
from .notices import NO_WORK_VERDICTS
from .result_warnings import figure_warnings
from .run_view import RunView

Tone = Literal["good", "warning", "plain"]


class TrustPoint(NamedTuple):
    tone: Tone
    text: str


def requirement_points(checks: Iterable[CheckResult], criteria: Iterable[CriterionResult]) -> Iterator[TrustPoint]:
    """Each thing that was asked for, with how it was established."""
    for check in checks:
        outcome = "passed" if check.passed else "failed"
        yield TrustPoint("good" if check.passed else "warning", f"Check {outcome}: {check.detail}")
    for one in criteria:
        if one.met is None:
            yield TrustPoint("plain", f"Not judged: {one.text}")
        else:
            judged = f"{'Met' if one.met else 'Not met'}, in a model's judgement"
            yield TrustPoint("good" if one.met else "warning", f"{judged}: {as_sentence(one.text)} {one.detail}")


def _evidence_points(cells: Sequence[Cell]) -> Iterator[TrustPoint]:
    states = Counter(cell.state for cell in cells if not cell.needs_look)
    if doubts := len(cells) - states.total():
        yield TrustPoint("warning", f"Values that need a look: {doubts:,} of {len(cells):,}.")
    if states["found"]:
        found = f"Code found the quote for {count(states['found'], 'value')}"
        yield TrustPoint("good", f"{found}. That a value follows from its quote is a model's reading.")
    if states["not_stated"]:
        yield TrustPoint("plain", f"A model found nothing stated for {count(states['not_stated'], 'value')}.")
    if reviews := [f"{state} {count(states[state], 'value')}" for state in REVIEWED if states[state]]:
        yield TrustPoint("good", f"You {' and '.join(reviews)}.")


def trust_points(view: RunView, delivery: Delivery) -> Iterator[TrustPoint]:
    yield from _evidence_points(
        [cell for rows in delivery.rows_by_step.values() for row in rows for cell in row.cells.values()]
    )
    work = [state for state in view.work() if not view.design.only_answers(state.step) or state.verdict == "left_out"]
    judged = [state.verdict for state in work if state.verdict not in NO_WORK_VERDICTS]
    verdicts, steps, noun = Counter(judged), len(judged), "steps and items" if view.items else "steps"
    if failed := sum(not check.passed for check in delivery.checks):
        yield TrustPoint("warning", f"Checks by code: {failed:,} failed, {len(delivery.checks) - failed:,} passed.")
    elif delivery.checks:
        yield TrustPoint("good", f"Checks by code: {len(delivery.checks):,} passed, none failed.")
    if criteria := [one.met for one in delivery.criteria if one.met is not None]:
        tally = f"{sum(criteria):,} of {len(criteria):,} met"
        yield TrustPoint("good" if all(criteria) else "warning", f"Criteria, in a model's judgement: {tally}.")
    if passed := verdicts["passed"] + verdicts["passed_in_part"]:
        share = f"{passed:,} of {steps:,} {noun}" if passed < steps else "every step"
        yield TrustPoint("good" if passed == steps else "warning", f"A model judged the work, and passed {share}.")
    elif verdicts["unchecked"]:
        yield TrustPoint("plain", "No model judged the work.")
    elif verdicts["unverified"]:
        yield TrustPoint("warning", "No step was passed.")
    if delivery.read_in_part:
        yield TrustPoint("warning", f"In {count(delivery.read_in_part, 'step')}, some material was read only in part.")
    for path in (path for path in delivery.asked_for if suffix(path) in PAGED):
        seen, pages = delivery.pages_seen.get(path, (0, 0))
        looked = f"A model looked at {seen:,} of the {count(pages, 'page')} of {path}."
        yield TrustPoint(
            "good" if 0 < seen == pages else "plain", looked if seen else f"No model saw the pages of {path}."
        )
    if verdicts["overruled"]:
        yield TrustPoint("plain", f"You accepted {count(verdicts['overruled'], 'step')} that had not passed.")
    if verdicts["left_out"]:
        yield TrustPoint("warning", f"You left out {count(verdicts['left_out'], 'item')}.")
    if verdicts["edited"]:
        yield TrustPoint("plain", f"You wrote the output of {count(verdicts['edited'], 'step')}.")
    if figures := delivery.figures_to_check:
        yield TrustPoint("warning", figure_warnings(figures)[0].text)
    if delivery.confirmed_figures:
        yield TrustPoint("plain", f"You confirmed {count(delivery.confirmed_figures, 'figure')} that no source holds.")
    elif figures == ():
        yield TrustPoint(
            "good", "No figure is missing from the sources. Whether each is used correctly is not checked."
        )


def trust_line(view: RunView, delivery: Delivery) -> TrustPoint:
    """The trust points in one line, which counts what was established and by what."""
    checks, criteria = Counter(one.passed for one in delivery.checks), Counter(one.met for one in delivery.criteria)
    cells = [cell for rows in delivery.rows_by_step.values() for row in rows for cell in row.cells.values()]
    verdicts = Counter(state.verdict for state in view.steps.values() if not view.design.only_answers(state.step))
    tallies = (
        (checks[False], "check", "failed"),
        (checks[True], "check", "passed"),
        (sum(cell.state == "found" and not cell.needs_look for cell in cells), "quote", "found"),
        (sum(cell.state in REVIEWED for cell in cells), "value", "reviewed by you"),
        (criteria[False], "criterion", "not met"),
        (criteria[True], "criterion", "met in a model's judgement"),
        (verdicts["unverified"], "step", "not passed"),
        (0 if criteria[True] else verdicts["passed"], "step", "passed in a model's judgement"),
        (delivery.read_in_part, "step", "read only part of the material"),
        (sum(state.verdict == "left_out" for state in view.work()), "item", "left out"),
        (sum(cell.needs_look for cell in cells), "value", "unconfirmed"),
        (len(delivery.figures_to_check or ()), "figure", "unconfirmed"),
    )
    said = [f"{count(number, noun)} {outcome}" for number, noun, outcome in tallies if number]
    tones = {point.tone for point in trust_points(view, delivery)}
    tone: Tone = "warning" if "warning" in tones else "good" if said else "plain"
    return TrustPoint(tone, ", ".join(said) or "No check or model has passed this result")
