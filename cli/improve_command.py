"""The command that improves a team on some cases, and writes the better team file."""

from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Annotated, NoReturn

from typer import Argument, Exit, Option

from autoagents_studio.core.actions.actions import Actions
from autoagents_studio.core.actions.evaluations.eval_orders import EvalOrder
from autoagents_studio.core.actions.evaluations.improvements import DEFAULT_TRIES
from autoagents_studio.core.disk import refuse_overwriting, refuse_unwritable
from autoagents_studio.core.reports.notices import describe_usage, why_stopped
from autoagents_studio.core.reports.run_view import Progress

from .console import print_json, print_result, say
from .eval_output import POLL_SECONDS, show_estimate
from .options import (
    EXIT_PAUSED,
    EXIT_STATUS,
    AsJson,
    Attach,
    CapOptions,
    OnlyEstimate,
    SettingOptions,
    cap_advice,
    open_actions,
)
from .progress import announce_built_in


def improve(
    *,
    team: Annotated[str, Argument(metavar="TEAM", help="A team file, or a saved team's name or id.")],
    cases: Annotated[Path, Argument(metavar="CASES", help="At least 10, as `eval cases` takes them.")],
    out: Annotated[Path, Option(metavar="FILE", help="The team file to write: YAML or xlsx by its name, else JSON.")],
    tries: Annotated[int, Option(metavar="N", help="Try at most this many changes.")] = DEFAULT_TRIES,
    attach: Attach = None,
    settings: SettingOptions,
    caps: CapOptions,
    estimate: OnlyEstimate = False,
    as_json: AsJson = False,
) -> None:
    """Improve a team on your cases, and write the better team file."""
    refuse_unwritable(out, as_file=True)
    with open_actions() as actions:
        orders, improvements = actions.eval_orders, actions.improvements
        caps = actions.configuration.with_default_caps(caps)
        order = EvalOrder(
            "cases",
            orders.read([cases], ()),
            teams=[orders.team(team)],
            settings=settings,
            attachments=orders.attachments_at(attach or ()),
            input_files=orders.input_files([team, cases], attach or ()),
        )
        refuse_overwriting(out, order.input_files)
        plan = improvements.plan(order, tries)
        show_estimate(plan.study, improvements.estimate(plan), as_json and estimate)
        for warning in plan.warnings:
            say(warning.text, "yellow")
        if not estimate:
            follow_and_exit(actions, improvements.start(plan, caps), out, as_json)


def follow_and_exit(actions: Actions, id_: str, out: Path | None, as_json: bool) -> NoReturn:
    polled, last_stage = 0.0, ""

    def report(progress: Progress) -> None:
        nonlocal polled, last_stage
        if monotonic() - polled > POLL_SECONDS:
            polled, stage = monotonic(), progress.job.activity or actions.improvements.results(id_).stage
            if stage != last_stage:
                say(last_stage := stage, "dim")

    say(f"Improvement {id_}", "bold")
    announce_built_in(actions)
    with suppress(KeyboardInterrupt):  # `wait` has already paused the job
        actions.headless.wait(id_, report)
    raise Exit(report_outcome(actions, id_, out, as_json))


def report_outcome(actions: Actions, id_: str, out: Path | None, as_json: bool) -> int:
    """Prints the improvement's results, writes the team file, and returns the exit status."""
    results = actions.improvements.results(id_)
    job = results.job
    if as_json:
        print_json(results.report())
    elif job.status == "done":
        print_result(f"{results.verdict} {results.about_search}")
        for finding in results.findings:
            print_result(f"\n{finding.evidence.summary}: {finding.problem}")
            print_result(
                "\n".join(f"  {one.summary}\n  - {one.before}\n  + {one.after}" for one in finding.evidence.changes)
            )
    say(describe_usage(job.spent), "dim")
    if job.status == "done" and out:
        actions.improvements.write(id_, out)
        say(f"Wrote {'the better team' if results.findings else 'the team, unchanged,'} to {out}.", "green")
    elif job.status in ("paused", "failed"):
        advice = f"Resume{cap_advice(job)}: autoagents resume {id_} --out {out or 'FILE'}"
        say(f"{why_stopped(job)} {advice}".strip(), "yellow")
    elif job.status != "done":
        say("It was cancelled." if job.status == "cancelled" else results.stage)
    return EXIT_STATUS.get(job.status, EXIT_PAUSED)
