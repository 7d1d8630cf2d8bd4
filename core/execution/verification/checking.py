"""Runs a step's checks on its draft and files, without a model, and tracks whether they hold for delivered files."""

import re
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence

from ...design.checks import PAGED, Checks
from ...design.model import Step
from ...documents.file_types import PROSE, suffix
from ...documents.opened import OpenedFile, strip_markers
from ...errors import StudioError
from ...text.matching import find_phrases
from ...text.strings import count, one_line
from ...text.words import count_words
from ...tools.sandbox import pages
from ...tools.tool import Outcome
from ..memory.long_term import CheckResult, Result
from ..scheduling.build import Build
from ..workspace import Workspace

MAX_SHORTFALL = 10**6
TOTALS = re.compile(r"^(.*\b(?:passed|failed|skipped|errors?|xfailed|no tests ran)\b.*) in [\d.]+s\b", re.M)

RunTests = Callable[[Sequence[str]], Awaitable[Outcome]]


def words_to_aim_at(checks: Checks) -> int:
    """A length well within the limits, since a model cannot count. Without limits, 0."""
    minimum, maximum = checks.min_words or 0, checks.max_words
    return round(minimum * 1.2 if maximum is None else (minimum + maximum) / 2 if minimum else maximum * 0.8)


def words_to_add(checks: Checks, output: str) -> int:
    """For an output that misses its limits. Negative for words to remove."""
    words = count_words(output)
    return words_to_aim_at(checks) - words if checks.word_gap(words) and not checks.files else 0


def pytest_totals(pytest_output: str) -> str:
    """Returns pytest's totals, such as "1 failed, 2 passed", or else the last line of its output."""
    totals = TOTALS.findall(pytest_output) or [one_line(pytest_output.strip().rpartition("\n")[2], 300)]
    return str(totals[-1]).strip("= .")


def failed_tests(run: Outcome) -> int:
    """For ranking runs of tests. One that could not even collect its tests is the worst."""
    failed = re.search(r"(\d+) failed", pytest_totals(run.text))
    return 0 if run.ok else int(failed[1]) if failed else MAX_SHORTFALL


async def check(checks: Checks, output: str, workspace: Workspace, run_tests: RunTests) -> tuple[CheckResult, ...]:
    named = checks.files_among(workspace.files)
    found = await workspace.open(filter(None, named.values()))
    files = {name: found[path] if path else OpenedFile(fault=f"{name} does not exist.") for name, path in named.items()}
    results = []
    if files:
        errors = " ".join(file.fault for file in files.values() if file.fault)
        results.append(CheckResult(name="files", passed=not errors, detail=errors or f"Saved {', '.join(files)}."))
    results += _word_checks(checks, output, files)
    if checks.max_pages:
        paths = [path for path in (named.values() if named else workspace.own_files) if path and suffix(path) in PAGED]
        results.append(await _page_check(checks.max_pages, paths, workspace))
    if checks.tests:
        outcome = await run_tests(checks.tests)
        detail = f"The tests in {', '.join(checks.tests)}: {pytest_totals(outcome.text)}."
        results.append(CheckResult(name="tests", passed=outcome.ok, detail=detail, shortfall=failed_tests(outcome)))
    return tuple(results)


async def _page_check(most: int, paths: Sequence[str], workspace: Workspace) -> CheckResult:
    if not paths:
        detail = "No document with pages was saved, such as a Word file, a deck or a PDF."
        return CheckResult(name="max_pages", passed=False, detail=detail, shortfall=MAX_SHORTFALL)
    said, excess = [], 0
    for path in paths:
        try:
            number = await workspace.count_pages(path)
        except StudioError as error:
            detail, is_ours = f"The pages of {path} were not counted. {error}", bool(pages.missing(path))
            return CheckResult(name="max_pages", passed=False, detail=detail, cannot_run=is_ours)
        excess += max(0, number - most)
        said.append(f"{path} has {count(number, 'slide' if suffix(path) == '.pptx' else 'page')}")
    detail = f"{', '.join(said)}, and may have at most {most:,}."
    return CheckResult(name="max_pages", passed=not excess, detail=detail, shortfall=excess)


def _word_checks(checks: Checks, output: str, files: dict[str, OpenedFile]) -> Iterator[CheckResult]:
    """Runs the phrase and length checks on the named files or, if none of those contains text, on the output."""
    chosen = {name: wanted for name, wanted in checks.describe().items() if name not in ("files", "tests", "max_pages")}
    if unread := [name for name, file in files.items() if file.fault and file.text is None]:
        for name, wanted in chosen.items():
            yield CheckResult(name=name, passed=False, detail=f"Without {unread[0]}, nothing shows that it {wanted}.")
        return
    texts = {name: strip_markers(name, file.text) for name, file in files.items() if file.text is not None}
    subject, text = " with ".join(texts) or "The output", "\n\n".join(texts.values() or [output])
    present, words = find_phrases(text, [*checks.contains, *checks.excludes]), count_words(text)
    lacking = ", ".join(f'"{phrase}"' for phrase in checks.contains if phrase not in present)
    forbidden = ", ".join(f'"{phrase}"' for phrase in checks.excludes if phrase in present)
    has, gap = f"has {count(words, 'word')}", checks.word_gap(words)
    errors = {
        "contains": lacking and f"lacks {lacking}",
        "excludes": forbidden and f"contains {forbidden}, and must not",
        "min_words": gap > 0 and f"{has}, and needs at least {checks.min_words:,}",
        "max_words": gap < 0 and f"{has}, and may have at most {checks.max_words:,}",
    }
    shortfalls = {
        "contains": len(set(checks.contains) - present),
        "excludes": len(set(checks.excludes) & present),
        "min_words": max(0, gap),
        "max_words": max(0, -gap),
    }
    for name, wanted in chosen.items():
        detail = f"{subject} {errors[name] or (f'{wanted}: it {has}' if Checks.is_number(name) else wanted)}."
        yield CheckResult(name=name, passed=not errors[name], detail=detail, shortfall=shortfalls[name])


def changed_files(step: Step, checked: Mapping[str, str], now: Mapping[str, str]) -> dict[str, str | None]:
    """Returns the checked files that a later step has changed. Tests may read any file except a document."""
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
    """Returns a step's checks for the files as delivered, and the files changed since. A failed check stays failed.

    The build must contain the results that have files, checks or rechecks.
    """
    step, result = build.graph.steps[step_id], build.done[step_id].result
    if not (step.checks.files or step.checks.tests) or result.verdict in ("skipped", "no_items"):
        return result.checks, []
    if not (changed := changed_files(step, build.files_after(step_id), build.folder().files)):
        return result.checks, []
    latest = _current_checks(build, step, changed) or [
        CheckResult(name=name, passed=False, detail=f"Nothing shows that the work still {wanted}.")
        for name, wanted in step.checks.describe().items()
    ]
    failed = {check.name: check for check in result.failed_checks}
    return tuple(failed.get(check.name, check) for check in latest), sorted(changed)


def _current_checks(build: Build, step: Step, changed: Mapping[str, str | None]) -> tuple[CheckResult, ...]:
    """Finds the step's check results for the current files: a recheck, or a later step's identical checks."""
    results: Mapping[str, Result] = {id_: done.result for id_, done in build.done.items() if id_ in build.order}
    for id_, result in results.items():
        for recheck in result.rechecks:
            if (recheck.step, recheck.files) == (step.id, changed):
                return recheck.checks
        other = build.graph.steps[id_]
        if other.checks == step.checks and not (other.for_each or step.for_each):
            changed_by_then = changed_files(step, build.files_after(step.id), build.files_after(id_))
            if changed_by_then == changed and result.checks:
                return result.checks
    return ()
