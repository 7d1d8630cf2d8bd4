"""Running a step's checks on its draft and its files. Code alone decides them."""

import re
from collections.abc import Awaitable, Callable, Iterator, Sequence

from ...design.checks import Checks
from ...matching import says
from ...text import count, one_line
from ...tools.opened import Opened, own_words
from ...tools.tool import Outcome
from ..memory.long_term import CheckResult
from ..workspace import Workspace

# Chinese and Japanese put no spaces between words, so each character counts as one, as it does in Word.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{UNSPACED}]|[^\s|{UNSPACED}]+")
TOTALS = re.compile(r"^(.*\b(?:passed|failed|skipped|errors?|xfailed|no tests ran)\b.*) in [\d.]+s\b", re.M)

RunTests = Callable[[Sequence[str]], Awaitable[Outcome]]


def words_in(text: str) -> int:
    """A bullet, a rule or a heading's mark is no word."""
    return sum(any(map(str.isalnum, word)) for word in WORD.findall(text))


def words_to_add(checks: Checks, output: str) -> int:
    """To bring an output well within its limits, since a model cannot count. Negative where it is too long."""
    words, fewest, most = words_in(output), checks.min_words or 0, checks.max_words
    if checks.files or (words >= fewest and (most is None or words <= most)):
        return 0
    aim = fewest * 1.2 if most is None else (fewest + most) / 2 if fewest else most * 0.8
    return round(aim) - words


def totals_of(pytest_output: str) -> str:
    """Such as "1 failed, 2 passed". Without those, its last line."""
    totals = TOTALS.findall(pytest_output) or [one_line(pytest_output.strip().rpartition("\n")[2], 300)]
    return str(totals[-1]).strip("= .")


async def check(checks: Checks, output: str, work: Workspace, run_tests: RunTests) -> tuple[CheckResult, ...]:
    named = checks.files_among(work.files)
    found = await work.open(filter(None, named.values()))
    files = {name: found[path] if path else Opened(fault=f"{name} does not exist.") for name, path in named.items()}
    results = []
    if files:
        faults = " ".join(file.fault for file in files.values() if file.fault)
        results.append(CheckResult(name="files", passed=not faults, detail=faults or f"Saved {', '.join(files)}."))
    results += _word_checks(checks, output, files)
    if checks.tests:
        outcome = await run_tests(checks.tests)
        detail = f"The tests in {', '.join(checks.tests)}: {totals_of(outcome.text)}."
        results.append(CheckResult(name="tests", passed=outcome.ok, detail=detail))
    return tuple(results)


def _word_checks(checks: Checks, output: str, files: dict[str, Opened]) -> Iterator[CheckResult]:
    """They look at the files that the checks name, or if none of those holds text, at the output."""
    chosen = {name: wanted for name, wanted in checks.in_words().items() if name not in ("files", "tests")}
    if unread := [name for name, file in files.items() if file.fault and file.text is None]:
        for name, wanted in chosen.items():
            yield CheckResult(name=name, passed=False, detail=f"Without {unread[0]}, nothing shows that it {wanted}.")
        return
    texts = {name: own_words(name, file.text) for name, file in files.items() if file.text is not None}
    subject, text = " with ".join(texts) or "The output", "\n\n".join(texts.values() or [output])
    said, words = says(text, [*checks.contains, *checks.excludes]), words_in(text)
    lacking = ", ".join(f'"{phrase}"' for phrase in checks.contains if phrase not in said)
    forbidden = ", ".join(f'"{phrase}"' for phrase in checks.excludes if phrase in said)
    has = f"has {count(words, 'word')}"
    faults = {
        "contains": lacking and f"lacks {lacking}",
        "excludes": forbidden and f"contains {forbidden}, and must not",
        "min_words": words < (checks.min_words or 0) and f"{has}, and needs at least {checks.min_words:,}",
        "max_words": checks.max_words is not None
        and words > checks.max_words
        and f"{has}, and may have at most {checks.max_words:,}",
    }
    for name, wanted in chosen.items():
        detail = f"{subject} {faults[name] or (has if name.endswith('words') else wanted)}."
        yield CheckResult(name=name, passed=not faults[name], detail=detail)
