"""User-facing text for a job's status, why it stopped, and why a step is redone."""

from collections import Counter
from collections.abc import Collection, Iterable

from ..design.repairs import Repair
from ..drafting.findings import Finding
from ..execution.controls import Steering
from ..execution.scheduling.build import Redo, RedoCause
from ..llm.halts import CapHit, PauseCause, PauseReason
from ..llm.messages import Json
from ..store.caps import MIN_CAPPED_REPLY_TOKENS
from ..store.job_kinds import OpenFindings, RunSpec
from ..store.job_store import Job, Spent
from ..text.strings import count, money
from ..warnings import texts

REDO_CAUSES = {
    RedoCause.NO_RESULT: "it has no result yet",
    RedoCause.ITEMS: "some of its items are new or changed",
    RedoCause.SETUP: "the model, its tools or its prompts changed",
    RedoCause.FRESH_RUN: "you chose not to reuse its result",
    RedoCause.TASK: "the task changed",
    RedoCause.ROW: "the step was edited",
    RedoCause.AGENTS: "its agents changed",
    RedoCause.ATTACHMENTS: "its attachments changed",
    RedoCause.SETTINGS: "the settings changed",
    RedoCause.INPUTS: "an input changed",
    RedoCause.FILES: "the files that it gets changed",
    RedoCause.STEERING: "you steered it",
}
VERDICTS = {
    "passed": "verified",
    "passed_in_part": "passed on part of its material",
    "unverified": "unverified",
    "unchecked": "not checked",
    "edited": "written by you",
    "overruled": "accepted by you",
    "skipped": "skipped",
    "no_items": "had no items",
    "left_out": "left out by you",
}
NO_WORK_VERDICTS = ("skipped", "no_items")
WARNING_VERDICTS = ("unverified", "passed_in_part", "left_out")
USER_VERDICTS = ("overruled", "edited")
"""The verdicts that come from the user."""


def why_redone(redo: Redo, edits: Steering | None = None) -> str:
    """`edits`: the user's edits of that step."""
    if redo.cause is RedoCause.INPUT_REDONE:
        return f"its input '{redo.input_label}' is redone"
    if redo.cause in (RedoCause.STEERING, RedoCause.NO_RESULT) and edits:
        return describe_edits(edits)
    return REDO_CAUSES[redo.cause]


def describe_edits(edits: Steering) -> str:
    actions = (
        edits.memory is not None and "edited its memory",
        edits.notes and "sent it back" + (f" {len(edits.notes)} times" if edits.notes[1:] else ""),
        edits.output is not None and "edited its output",
        edits.left_out and "left it out",
    )
    return f"you {' and '.join(action for action in actions if action) or 'steered it'}"


def verification(verdicts: Collection[str | None], is_verified: bool) -> str:
    """Summarises a finished run's verdicts. Only the Action Observer's passes count as verified. Empty if unchecked."""
    judged = set(verdicts) - set(NO_WORK_VERDICTS)
    if is_verified and judged == {"passed"}:
        return VERDICTS["passed"]
    has_unverified = judged & set(WARNING_VERDICTS) or (judged and not is_verified and "unchecked" not in judged)
    caveat = ["not all verified"] if has_unverified else []
    counted = Counter(verdicts)
    own = [f"{count(counted[one], 'output')} {VERDICTS[one]}" for one in USER_VERDICTS if counted[one]]
    return ", ".join([*caveat, *own])


def verification_of(report: Json) -> str:
    """Summarises the verdicts in a run's report. Each item counts separately, as on the Run page."""
    verdicts = [work["verdict"] for step in report["steps"] for work in step["items"] or [step]]
    return verification(verdicts, report["verified"]) if report["status"] == "done" else ""


def open_findings(job: Job) -> list[Finding]:
    return list(job.outcome.findings) if isinstance(job.outcome, OpenFindings) else []


def drafting_notices(job: Job, repairs: Iterable[Repair]) -> list[str]:
    """Returns the notices that the Design page would have shown during drafting."""
    repaired = [f"The plan was repaired: {one.problem} {one.remedy}" for one in repairs]
    warnings = job.spec.warnings if isinstance(job.spec, RunSpec) else ()
    return [*texts(warnings), *repaired, *(f"Still open after review: {one.problem}" for one in open_findings(job))]


def why_stopped(job: Job) -> str:
    return job.error or pause_notice(job)


def pause_notice(job: Job) -> str:
    """Explains why a job is paused. Empty if it is not, if the user paused it, or if it waits on a question."""
    match job.pause_cause:
        case PauseCause(reason=PauseReason.LOST_PROCESS):
            return "It stopped when its process ended. Nothing that was saved is lost."
        case PauseCause(reason=PauseReason.OWN_CAP, cap=CapHit() as cap):
            return _cap_notice(cap, "its cap")
        case PauseCause(reason=PauseReason.EVALUATION_CAP, cap=CapHit() as cap):
            return f"{_cap_notice(cap, 'the cap')} That cap is its evaluation's, so raise it there."
        case PauseCause(reason=PauseReason.PART_CAP, cap=CapHit() as cap):
            return f"One of its runs has a cap of its own, so raise it there. {_cap_notice(cap, 'that cap')}"
        case PauseCause(reason=PauseReason.ALLOWANCE, cap=CapHit() as cap):
            return f"{_cap_notice(cap, 'your monthly allowance')} An administrator can raise it in Settings."
    return ""


def amount(unit: str, number: float) -> str:
    """Formats an amount. `unit` is a field name of `Caps`."""
    return f"${number:,.4f}" if unit == "cost" else count(round(number), unit.removesuffix("s"))


def describe_usage(spent: Spent) -> str:
    about = "about " if spent.guessed else ""
    tokens = "tokens unknown" if spent.guessed and not spent.tokens else about + count(spent.tokens, "token")
    return f"{count(spent.calls, 'call')} · {tokens} · cost {about if spent.cost else ''}{money(spent.cost)}"


def _cap_notice(cap: CapHit, name: str) -> str:
    limit, needed = amount(cap.unit, cap.limit), amount(cap.unit, cap.needed)
    if cap.unit == "calls":
        return f"It has reached {name} of {limit}."
    if cap.cut_off:
        return f"A reply needed more than was left under {name} of {limit}. It will be asked for again."
    why = f"The next call could take it to {needed}, past {name} of {limit}."
    return (
        f"{why} It has used {amount(cap.unit, cap.spent)}. A reply's length is not known beforehand, so a call is "
        f"sent only while its prompt and a reply of {MIN_CAPPED_REPLY_TOKENS} tokens fit."
    )
