"""A step's checks must hold for the files as they are delivered, and a later step may have changed those."""

from collections.abc import Mapping

from ...design.model import Step
from ...tools.opened import PROSE
from ...tools.sections import suffix
from ..build import Build
from ..memory.long_term import CheckResult, Result


def changed_files(step: Step, checked: Mapping[str, str], now: Mapping[str, str]) -> dict[str, str | None]:
    """The files that the step's checks look at and that differ now. Tests may read any file but a document."""
    named = set(step.checks.files_among(checked).values())
    if step.for_each:  # each item's files lie under STEP/ITEM/
        own = {path: path.split("/", 2)[-1] for path in checked}
        named = {path for path in checked if any(step.checks.files_among([own[path]]).values())}
    return {
        path: now.get(path)
        for path, blob in checked.items()
        if now.get(path) != blob and (path in named or (step.checks.tests and suffix(path) not in PROSE))
    }


def checks_as_delivered(build: Build, step_id: str) -> tuple[tuple[CheckResult, ...], list[str]]:
    """A finished step's checks, and the files that changed after them. One that failed then stays failed.

    The build needs the results that have files, checks or rechecks.
    """
    step, result = build.graph.steps[step_id], build.done[step_id].result
    if not (step.checks.files or step.checks.tests) or result.verdict in ("skipped", "no_items"):
        return result.checks, []
    if not (changed := changed_files(step, build.files_after(step_id), build.folder().files)):
        return result.checks, []
    latest = _latest(build, step, changed) or [
        CheckResult(name=name, passed=False, detail=f"Nothing shows that the work still {wanted}.")
        for name, wanted in step.checks.in_words().items()
    ]
    failed = {check.name: check for check in result.failed_checks}
    return tuple(failed.get(check.name, check) for check in latest), sorted(changed)


def _latest(build: Build, step: Step, changed: Mapping[str, str | None]) -> tuple[CheckResult, ...]:
    """A run of the step's checks on the files as they are now: a recheck, or a later step's own, equal checks."""
    results: Mapping[str, Result] = {id_: done.result for id_, done in build.done.items() if id_ in build.order}
    for id_, result in results.items():
        for recheck in result.rechecks:
            if (recheck.step, recheck.files) == (step.id, changed):
                return recheck.checks
        other = build.graph.steps[id_]
        if other.checks == step.checks and not (other.for_each or step.for_each):
            then = changed_files(step, build.files_after(step.id), build.files_after(id_))
            if then == changed and result.checks:
                return result.checks
    return ()
