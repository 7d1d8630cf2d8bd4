"""How a run and its steps stand, in words and colours."""

from autoagents_studio.core.actions.inspection import StepState
from autoagents_studio.core.views import Result

from ..diagram import Badge, Tone
from ..session import actions
from ..text import literal
from .page import RunPage

LOOKS: dict[Tone, tuple[str, str]] = {
    "plain": ("gray", "schedule"),
    "running": ("blue", "autorenew"),
    "waiting": ("violet", "pause_circle"),
    "done": ("green", "check_circle"),
    "kept": ("green", "history"),
    "redo": ("blue", "replay"),
    "warning": ("orange", "warning"),
    "failed": ("red", "error"),
    "blocked": ("gray", "block"),
}
VERDICTS = {"passed": "Verified", "edited": "Your output", "overruled": "Accepted by you"}


def as_markdown(badge: Badge) -> str:
    colour, icon = LOOKS[badge.tone]
    return f":{colour}-badge[:material/{icon}: {literal(badge.note)}]"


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
    if any(state.verdict == "unverified" for state in view.steps.values()):
        return Badge("warning", "Done, not all verified")
    return Badge("done", "Done and verified" if view.verified else "Done")


def step_badges(page: RunPage) -> dict[str, Badge]:
    held, doubtful = set(page.held), actions().inspection.doubtful(page.id)
    return {id_: _step_badge(page, state, id_ in held, doubtful.get(id_)) for id_, state in page.view.steps.items()}


def _doubt(result: Result) -> str:
    if result.verdict == "unverified":
        return "Unverified"
    return "Flagged" if result.flags else "Change of plan failed"


def _step_badge(page: RunPage, state: StepState, is_held: bool, doubtful: Result | None) -> Badge:
    id_ = state.step.id
    match state.status:
        case "done" if doubtful and state.verdict != "overruled":
            return Badge("warning", _doubt(doubtful))
        case "done":
            return Badge("kept", "Kept") if state.reused else Badge("done", VERDICTS.get(state.verdict, "Done"))
        case "running":
            return Badge("running", "Running")
        case "failed":
            return Badge("failed", "Failed")
        case "blocked":
            return Badge("blocked", "Blocked by a failed step")
        case "waiting":
            return Badge("waiting", "Ready to start" if is_held else "Waiting for you")
    if id_ in page.redone:
        return Badge("redo", f"Redo: {page.redone[id_]}")
    if page.is_final:
        return Badge("blocked", "Not done")
    if state.halted:
        return Badge("plain", "Paused midway")
    return Badge("plain", "Breakpoint" if id_ in page.view.controls.breakpoints else "To do")
