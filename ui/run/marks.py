"""How a run and its steps stand, in words and colours."""

from autoagents_studio.core.actions.inspection import StepState

from ..diagram import Mark, Tone
from ..session import actions
from ..text import literal
from .scene import Scene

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


def badge(mark: Mark) -> str:
    colour, icon = LOOKS[mark.tone]
    return f":{colour}-badge[:material/{icon}: {literal(mark.note)}]"


def run_mark(scene: Scene) -> Mark:
    view = scene.view
    if view.progress.pausing:
        return Mark("waiting", "Pausing")
    if scene.job.is_active:
        return Mark("running", "Running" if view.steps else "Drafting")
    match scene.job.status:
        case "paused":
            return Mark("waiting", "Waiting for you" if scene.is_asking else "Paused")
        case "failed":
            return Mark("failed", "Failed")
        case "cancelled":
            return Mark("blocked", "Cancelled")
    if any(state.verdict == "unverified" for state in view.steps.values()):
        return Mark("warning", "Done, not all verified")
    return Mark("done", "Done and verified" if view.verified else "Done")


def step_marks(scene: Scene) -> dict[str, Mark]:
    held, doubtful = set(scene.held), actions().inspection.doubtful(scene.id)
    return {id_: _step_mark(scene, state, id_ in held, id_ in doubtful) for id_, state in scene.view.steps.items()}


def _step_mark(scene: Scene, state: StepState, is_held: bool, is_doubtful: bool) -> Mark:
    id_ = state.step.id
    match state.status:
        case "done" if is_doubtful and state.verdict != "overruled":
            return Mark("warning", "Unverified" if state.verdict == "unverified" else "Flagged")
        case "done":
            return Mark("kept", "Kept") if state.reused else Mark("done", VERDICTS.get(state.verdict, "Done"))
        case "running":
            return Mark("running", "Running")
        case "failed":
            return Mark("failed", "Failed")
        case "blocked":
            return Mark("blocked", "Blocked by a failed step")
        case "waiting":
            return Mark("waiting", "Ready to start" if is_held else "Waiting for you")
    if id_ in scene.redone:
        return Mark("redo", f"Redo: {scene.redone[id_]}")
    if scene.is_final:
        return Mark("blocked", "Not done")
    if state.halted:
        return Mark("plain", "Paused midway")
    return Mark("plain", "Breakpoint" if id_ in scene.view.controls.breakpoints else "To do")
