"""The command that runs a team on each row of a table."""

from collections import Counter
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Annotated, NoReturn

from typer import Argument, Exit, Option

from autoagents_studio.core.actions.actions import Actions
from autoagents_studio.core.actions.headless import Order
from autoagents_studio.core.reports.notices import usage_in_words, why_stopped
from autoagents_studio.core.reports.run_view import Progress
from autoagents_studio.core.text.strings import count, one_line

from .console import put_json, say
from .options import (
    EXIT_STATUS,
    PAUSED,
    AsJson,
    Attach,
    CapOptions,
    ParameterOptions,
    SettingOptions,
    opened,
    raising_the_cap,
)
from .progress import tell_of_built_in

PROGRESS_SECONDS = 5
MOST_FAILURES_NAMED = 5


def batch(
    *,
    team: Annotated[Path, Argument(metavar="TEAM", help="A team file.")],
    table: Annotated[Path, Argument(metavar="TABLE", help="CSV or xlsx. Its columns name the parameters.")],
    out: Annotated[Path, Option(metavar="FILE", help="The table with the results, as .csv or .xlsx.")],
    attach: Attach = None,
    parameters: ParameterOptions,
    settings: SettingOptions,
    caps: CapOptions,
    as_json: AsJson = False,
) -> None:
    """Run a team once for each row of a table."""
    order = Order(None, team, None, attach or (), settings=settings, parameters=parameters)
    with opened() as actions:
        follow_to_the_end(actions, actions.headless.start_batch(order, table, caps, out), out, as_json)


def follow_to_the_end(actions: Actions, batch_id: str, out: Path | None, as_json: bool) -> NoReturn:
    said = monotonic()

    def report(_: Progress) -> None:
        nonlocal said
        if monotonic() - said > PROGRESS_SECONDS:
            say(f"  {_in_words(actions.batches.results(batch_id).counts)}", "dim")
            said = monotonic()

    say(f"Batch {batch_id}", "bold")
    for warning in actions.batches.results(batch_id).plan.warnings:
        say(warning.text, "yellow")
    tell_of_built_in(actions)
    with suppress(KeyboardInterrupt):  # it is paused by then
        actions.headless.wait(batch_id, report)
    raise Exit(deliver(actions, batch_id, out, as_json))


def deliver(actions: Actions, batch_id: str, out: Path | None, as_json: bool) -> int:
    """Returns the exit status."""
    results, again = actions.batches.results(batch_id), f"autoagents resume {batch_id} --out {out or 'FILE'}"
    if out:
        actions.batches.write(batch_id, out)
    if as_json:
        put_json(actions.batches.report(batch_id))
    say(f"{_in_words(results.counts)} · {usage_in_words(results.job.spent)}")
    rows = zip(results.plan.cases, results.rows, strict=True)
    failed = [(case, row) for case, row in rows if row.status in ("failed", "cancelled")]
    for case, row in failed[:MOST_FAILURES_NAMED]:
        say(f"The row '{case.title}' {row.status}. {one_line(row.error, 300)}", "red")
    if doubted := [row.run for row in results.rows if row.doubts]:
        say(
            f"There are warnings on {count(len(doubted), 'row')}. They are in the table's last column.",
            "yellow",
        )
    if results.job.status != "cancelled" and (results.counts["failed"] or results.job.status != "done"):
        advice = f"Go on with the rows that are not done{raising_the_cap(results.job)}: {again}"
        say(f"{why_stopped(results.job)} {advice}".strip(), "yellow")
    elif not out:
        say(f"Write the results with: autoagents show {batch_id} --out FILE")
    return (
        EXIT_STATUS["failed"]
        if failed and results.job.status == "done"
        else EXIT_STATUS.get(results.job.status, PAUSED)
    )


def _in_words(counts: Counter[str]) -> str:
    return f"{count(counts.total(), 'row')}: {', '.join(f'{number:,} {status}' for status, number in counts.items())}"
