"""Live progress on stderr: a line for each thing that happens, and at a terminal the text as it streams in."""

import time

from rich.console import Group
from rich.live import Live
from rich.spinner import Spinner

from autoagents_studio.core.actions.actions import Actions
from autoagents_studio.core.reports.notices import VERDICTS
from autoagents_studio.core.reports.run_view import Progress
from autoagents_studio.core.text.strings import one_line
from autoagents_studio.core.views import JobKind

from .console import errors, plain, say

BUILT_IN_NOTICE = (
    "Using the built-in model. It needs no key, but it is small and slow. For better results, set OPENAI_BASE_URL, "
    "OPENAI_API_KEY and AUTOAGENTS_MODEL, or connect a model in the app's Settings."
)
ACTIVITY_SECONDS = 3


def tell_of_built_in(actions: Actions) -> None:
    """If the built-in model serves: that it does, what it will download, and whether there is a better one."""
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
    """Returns when the job ends or pauses. False if Ctrl-C paused it."""
    with Live(console=errors, transient=True, redirect_stdout=False) as live:
        reporter = _Reporter(actions, job_id, live)
        try:
            actions.headless.wait(job_id, reporter.update)
        except KeyboardInterrupt:
            return False
        reporter.update(actions.control.progress(job_id))
    return True


def remarks(reused: bool, verdict: str | None) -> str:
    """What follows a step's name, where its result is not an ordinary one."""
    words = ["taken over"] if reused else []
    words += [VERDICTS[verdict]] if verdict and verdict not in ("passed", "unchecked") else []
    return f" ({', '.join(words)})" if words else ""


class _Reporter:
    def __init__(self, actions: Actions, job_id: str, live: Live) -> None:
        self._actions = actions
        self._live = live
        self._said: set[object] = set()
        self._last_call = max((call.id for call in actions.inspection.calls(job_id)), default=0)
        self._activity_said = 0.0
        self._spinner = Spinner("dots")
        self._unresolved_model: str | None = None
        """What a job records as its model until the built-in server has loaded one. None for any other endpoint."""
        if actions.control.progress(job_id).job.is_active:
            tell_of_built_in(actions)
            connections = actions.configuration.connections()
            for model in connections.serving_roles():
                if not model.endpoint.is_main:
                    say(f"As Settings has it, {model.label} ({model.endpoint.address}) plans or observes.", "dim")
            if connections.main.is_built_in:
                self._unresolved_model = connections.main.model_for("agent")

    def update(self, progress: Progress) -> None:
        job = progress.job
        if job.activity and not errors.is_terminal and time.monotonic() - self._activity_said > ACTIVITY_SECONDS:
            self._activity_said = time.monotonic()
            self._once(job.activity, job.activity)
        if self._unresolved_model and job.model not in ("", self._unresolved_model):
            self._once(job.model, f"Model: {job.model}", "dim")
        view = self._actions.inspection.view(job.id) if job.kind is JobKind.RUN else None
        steps = {state.step.id: state for state in view.work()} if view else {}
        for call in self._actions.inspection.calls(job.id, after=self._last_call):
            self._last_call = call.id
            where = f"{steps[call.step].step.label} · " if call.step in steps else ""
            say(f"  {where}{one_line(call.speaker)} {call.purpose[:1].lower()}{call.purpose[1:]}", "dim")
        for call in progress.retrying:
            self._once(call.id, f"  Trying again: {call.error}", "yellow")
        for state in steps.values():
            if state.status in ("done", "skipped"):
                self._once(
                    ("done", state.step.id), f"✓ {state.step.label}{remarks(state.reused, state.verdict)}", "green"
                )
        tails = [f"{call.speaker}: {one_line(call.partial[-200:], 200)[-70:]}" for call in progress.in_flight[:8]]
        self._spinner.update(text=plain(job.activity or "Working"))
        self._live.update(Group(self._spinner, *(plain(tail, "dim") for tail in tails)))

    def _once(self, key: object, text: str, style: str = "") -> None:
        if key not in self._said:
            self._said.add(key)
            say(text, style)
