"""Live progress on stderr: a line for each event and, at a terminal, the replies as they stream in."""

import time

from rich.console import Group
from rich.live import Live
from rich.spinner import Spinner

from autoagents_studio.core.actions.actions import Actions
from autoagents_studio.core.reports.notices import VERDICTS
from autoagents_studio.core.reports.run_view import Progress
from autoagents_studio.core.text.strings import one_line
from autoagents_studio.core.views import JobKind

from .console import plain, say, stderr_console

BUILT_IN_NOTICE = (
    "Using the built-in model. It needs no key, but it is small and slow. For better results, set OPENAI_BASE_URL, "
    "OPENAI_API_KEY and AUTOAGENTS_MODEL, or connect a model in the app's Settings."
)
ACTIVITY_SECONDS = 3


def announce_built_in(actions: Actions) -> None:
    """If the built-in model is in use, says so, and names any pending download and any better built-in model."""
    configuration = actions.configuration
    if not configuration.endpoint().is_built_in:
        return
    say(BUILT_IN_NOTICE, "dim")
    if download := configuration.next_download():
        say(download.notice)
    if better := configuration.better_built_in():
        say(
            f"There is a better built-in model. To use it, set AUTOAGENTS_BUILTIN_MODEL={better.model}. {better.notice}"
        )


def follow(actions: Actions, job_id: str) -> bool:
    """Shows progress until the job ends or pauses. Returns False if Ctrl-C paused it."""
    with Live(console=stderr_console, transient=True, redirect_stdout=False) as live:
        reporter = _Reporter(actions, job_id, live)
        try:
            actions.headless.wait(job_id, reporter.update)
        except KeyboardInterrupt:
            return False
        reporter.update(actions.control.progress(job_id))
    return True


def step_suffix(reused: bool, verdict: str | None) -> str:
    """A note in brackets after a step's name, if the step was reused or has an unusual verdict."""
    words = ["reused"] if reused else []
    words += [VERDICTS[verdict]] if verdict and verdict not in ("passed", "unchecked") else []
    return f" ({', '.join(words)})" if words else ""


class _Reporter:
    def __init__(self, actions: Actions, job_id: str, live: Live) -> None:
        self._actions = actions
        self._live = live
        self._printed: set[object] = set()
        self._last_call = max((call.id for call in actions.inspection.calls(job_id)), default=0)
        self._activity_at = 0.0
        self._spinner = Spinner("dots")
        self._unresolved_model: str | None = None
        """The job's placeholder model name until the built-in server has loaded one. None for other endpoints."""
        if actions.control.progress(job_id).job.is_active:
            announce_built_in(actions)
            connections = actions.configuration.connections()
            for model in connections.serving_roles():
                if not model.endpoint.is_main:
                    say(f"The Planner or observers use {model.label} ({model.endpoint.address}), per Settings.", "dim")
            if connections.main.is_built_in:
                self._unresolved_model = connections.main.model_for("agent")

    def update(self, progress: Progress) -> None:
        job = progress.job
        is_due = time.monotonic() - self._activity_at > ACTIVITY_SECONDS
        if job.activity and not stderr_console.is_terminal and is_due:
            self._activity_at = time.monotonic()
            self._print_once(job.activity, job.activity)
        if self._unresolved_model and job.model not in ("", self._unresolved_model):
            self._print_once(job.model, f"Model: {job.model}", "dim")
        view = self._actions.inspection.view(job.id) if job.kind is JobKind.RUN else None
        steps = {state.step.id: state for state in view.work()} if view else {}
        for call in self._actions.inspection.calls(job.id, after=self._last_call):
            self._last_call = call.id
            where = f"{steps[call.step].step.label} · " if call.step in steps else ""
            say(f"  {where}{one_line(call.speaker)} {call.purpose[:1].lower()}{call.purpose[1:]}", "dim")
        for call in progress.retrying:
            self._print_once(call.id, f"  Trying again: {call.error}", "yellow")
        for state in steps.values():
            if state.status in ("done", "skipped"):
                self._print_once(
                    ("done", state.step.id), f"✓ {state.step.label}{step_suffix(state.reused, state.verdict)}", "green"
                )
        tails = [f"{call.speaker}: {one_line(call.partial[-200:], 200)[-70:]}" for call in progress.in_flight[:8]]
        self._spinner.update(text=plain(job.activity or "Working"))
        self._live.update(Group(self._spinner, *(plain(tail, "dim") for tail in tails)))

    def _print_once(self, key: object, text: str, style: str = "") -> None:
        if key not in self._printed:
            self._printed.add(key)
            say(text, style)
