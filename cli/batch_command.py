"""The command that runs a team on each row of a table."""

from collections import Counter
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Annotated, NoReturn

from typer import Argument, Exit, Option

from autoagents_studio.core.actions.actions import Actions
from autoagents_studio.core.actions.headless import Order
from autoagents_studio.core.reports.notices import describe_usage, why_stopped
from autoagents_studio.core.reports.run_view import Progress
from autoagents_studio.core.text.strings import count, one_line

from .console import print_json, say
from .options import (
    EXIT_PAUSED,
    EXIT_STATUS,
    AsJson,
    Attach,
    CapOptions,
    ParameterOptions,
    SettingOptions,
    cap_advice,
    open_actions,
)
from .progress import announce_built_in

PROGRESS_SECONDS = 5
MAX_FAILURES_NAMED = 5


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
    with open_actions() as actions:
        follow_and_exit(actions, actions.headless.start_batch(order, table, caps, out), out, as_json)


def follow_and_exit(actions: Actions, batch_id: str, out: Path | None, as_json: bool) -> NoReturn:
    printed_at = monotonic()

    def report(_: Progress) -> None:
        nonlocal printed_at
        if monotonic() - printed_at > PROGRESS_SECONDS:
            say(f"  {_describe_counts(actions.batches.results(batch_id).counts)}", "dim")
            printed_at = monotonic()

    say(f"Batch {batch_id}", "bold")
    for warning in actions.batches.results(batch_id).plan.warnings:
        say(warning.text, "yellow")
    announce_built_in(actions)
    with suppress(KeyboardInterrupt):  # `wait` has already paused the job
        actions.headless.wait(batch_id, report)
    raise Exit(report_outcome(actions, batch_id, out, as_json))


def report_outcome(actions: Actions, batch_id: str, out: Path | None, as_json: bool) -> int:
    """Writes and prints the batch's results, and returns the exit status."""
    results, resume_command = actions.batches.results(batch_id), f"autoagents resume {batch_id} --out {out or 'FILE'}"
    if out:
        actions.batches.write(batch_id, out)
    if as_json:
        print_json(actions.batches.report(batch_id))
    say(f"{_describe_counts(results.counts)} · {describe_usage(results.job.spent)}")
    rows = zip(results.plan.cases, results.rows, strict=True)
    failed = [(case, row) for case, row in rows if row.status in ("failed", "cancelled")]
    for case, row in failed[:MAX_FAILURES_NAMED]:
        say(f"The row '{case.title}' {row.status}. {one_line(row.error, 300)}", "red")
    if warned := [row.run for row in results.rows if row.warnings]:
        say(
            f"There are warnings on {count(len(warned), 'row')}. They are in the table's last column.",
            "yellow",
        )
    if results.job.status != "cancelled" and (results.counts["failed"] or results.job.status != "done"):
        advice = f"Resume the unfinished rows{cap_advice(results.job)}: {resume_command}"
        say(f"{why_stopped(results.job)} {advice}".strip(), "yellow")
    elif not out:
        say(f"Write the results with: autoagents show {batch_id} --out FILE")
    return (
        EXIT_STATUS["failed"]
        if failed and results.job.status == "done"
        else EXIT_STATUS.get(results.job.status, EXIT_PAUSED)
    )


def _describe_counts(counts: Counter[str]) -> str:
    return f"{count(counts.total(), 'row')}: {', '.join(f'{number:,} {status}' for status, number in counts.items())}"
