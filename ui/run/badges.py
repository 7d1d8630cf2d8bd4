"""Status badges for a run and its steps."""

from dataclasses import replace

from autoagents_studio.core.reports.notices import USER_VERDICTS, VERDICTS, WARNING_VERDICTS, verification
from autoagents_studio.core.reports.run_view import StepState
from autoagents_studio.core.text.strings import count
from autoagents_studio.core.views import Result

from ..canvas.picture import ICONS, Badge, Tone
from ..components.literal_text import literal
from ..session import actions
from .run_page import RunPage

COLOURS: dict[Tone, str] = {
    "plain": "gray",
    "running": "blue",
    "waiting": "violet",
    "done": "green",
    "kept": "green",
    "redo": "blue",
    "warning": "orange",
    "failed": "red",
    "blocked": "gray",
}


def as_markdown(badge: Badge) -> str:
    return f":{COLOURS[badge.tone]}-badge[:material/{ICONS[badge.tone]}: {literal(badge.note)}]"


def run_badge(page: RunPage) -> Badge:
    view = page.view
    if view.progress.pausing:
        return Badge("waiting", "Pausing")
    if page.job.is_active:
        return Badge("running", "Running" if view.steps else "Drafting")
    match page.job.status:
        case "paused":
            return Badge("waiting", "Waiting for you" if page.is_asking else "Paused")
        case "failed":
            return Badge("failed", "Failed")
        case "cancelled":
            return Badge("blocked", "Cancelled")
    verdicts = [state.verdict for state in view.work()]
    if (words := verification(verdicts, page.delivery.is_verified(view))) == VERDICTS["passed"]:
        return Badge("done", "Done and verified")
    tone: Tone = "warning" if set(verdicts) & set(WARNING_VERDICTS) or page.delivery.has_blocking_failure else "done"
    return Badge(tone, ", ".join(filter(None, ("Done", words))))


def step_badges(page: RunPage) -> dict[str, Badge]:
    stopped, flagged = set(page.at_breakpoint), actions().inspection.with_warnings(page.id)
    badges = {id_: _step_badge(page, state, id_ in stopped, flagged.get(id_)) for id_, state in page.view.steps.items()}
    for id_, items in page.view.items.items():
        done = sum(item.status == "done" for item in items.values())
        badges[id_] = replace(badges[id_], note=f"{badges[id_].note}: {done:,} of {count(len(items), 'item')} done")
    return badges


def item_badge(page: RunPage) -> Badge:
    """The badge of the selected item."""
    state = page.view.find(page.selected)
    assert state
    return _step_badge(page, state, False, actions().inspection.results(page.id, [page.selected]).get(page.selected))


def _warning_label(result: Result) -> str:
    """The badge text for a result's most serious warning, or an empty string if it has only minor ones."""
    if result.failed_checks:
        return "Failed a check"
    if result.verdict in WARNING_VERDICTS:
        return VERDICTS[result.verdict].capitalize()
    if any(not material.excused for material in result.partly_read):
        return "Read part of its material"
    if result.out_of_tool_turns:
        return "Out of tool turns"
    return "Flagged" if result.flags else "Change of plan failed" if result.plan_change_failed else ""


def _step_badge(page: RunPage, state: StepState, at_breakpoint: bool, flagged: Result | None) -> Badge:
    id_ = state.step.id
    match state.status:
        case "done" if id_ == page.view.design.result_step.id and page.view.awaits_revision:
            return Badge("redo", "Not revised yet")
        case "done" if flagged and state.verdict != "overruled" and (label := _warning_label(flagged)):
            return Badge("warning", label)
        case "done" if state.reused:
            return Badge("kept", f"Kept, {VERDICTS[state.verdict]}" if state.verdict in USER_VERDICTS else "Kept")
        case "done":
            return Badge("done", "Done" if state.verdict == "unchecked" else VERDICTS[state.verdict].capitalize())
        case "skipped":
            return Badge("blocked", VERDICTS[state.verdict].capitalize())
        case "running":
            return Badge("running", "Running")
        case "failed":
            return Badge("failed", "Failed")
        case "blocked":
            return Badge("blocked", "Blocked by a failed step")
        case "waiting":
            return Badge("waiting", "Ready to start" if at_breakpoint else "Waiting for you")
    if id_ in page.redone:
        return Badge("redo", f"Redo: {page.redone[id_]}")
    if page.is_final:
        return Badge("blocked", "Not done")
    if state.halted:
        return Badge("plain", "Paused midway")
    return Badge("plain", "Breakpoint" if id_ in page.view.controls.breakpoints else "To do")
