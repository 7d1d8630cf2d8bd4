"""The command that improves a team on some cases, and writes the better team file."""

from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Annotated, NoReturn

from typer import Argument, Exit, Option

from autoagents_studio.core.actions.actions import Actions
from autoagents_studio.core.actions.evaluations.eval_orders import EvalOrder
from autoagents_studio.core.actions.evaluations.improvements import USUAL_TRIES
from autoagents_studio.core.disk import refuse_overwriting, refuse_unwritable
from autoagents_studio.core.reports.notices import usage_in_words, why_stopped
from autoagents_studio.core.reports.run_view import Progress

from .console import put, put_json, say
from .eval_output import POLL_SECONDS, tell_estimate
from .options import (
    EXIT_STATUS,
    PAUSED,
    AsJson,
    Attach,
    CapOptions,
    OnlyEstimate,
    SettingOptions,
    opened,
    raising_the_cap,
)
from .progress import tell_of_built_in


def improve(
    *,
    team: Annotated[str, Argument(metavar="TEAM", help="A team file, or a saved team's name or id.")],
    cases: Annotated[Path, Argument(metavar="CASES", help="At least 10, as `eval cases` takes them.")],
    out: Annotated[Path, Option(metavar="FILE", help="The team file to write: YAML or xlsx by its name, else JSON.")],
    tries: Annotated[int, Option(metavar="N", help="Try at most this many changes.")] = USUAL_TRIES,
    attach: Attach = None,
    settings: SettingOptions,
    caps: CapOptions,
    estimate: OnlyEstimate = False,
    as_json: AsJson = False,
) -> None:
    """Improve a team on your cases, and write the better team file."""
    refuse_unwritable(out, as_file=True)
    with opened() as actions:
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
        tell_estimate(plan.study, improvements.estimate(plan), as_json and estimate)
        for warning in plan.warnings:
            say(warning.text, "yellow")
        if not estimate:
            follow_to_the_end(actions, improvements.start(plan, caps), out, as_json)


def follow_to_the_end(actions: Actions, id_: str, out: Path | None, as_json: bool) -> NoReturn:
    polled, said = 0.0, ""

    def report(progress: Progress) -> None:
        nonlocal polled, said
        if monotonic() - polled > POLL_SECONDS:
            polled, doing = monotonic(), progress.job.activity or actions.improvements.results(id_).stage
            if doing != said:
                say(said := doing, "dim")

    say(f"Improvement {id_}", "bold")
    tell_of_built_in(actions)
    with suppress(KeyboardInterrupt):  # it is paused by then
        actions.headless.wait(id_, report)
    raise Exit(deliver(actions, id_, out, as_json))


def deliver(actions: Actions, id_: str, out: Path | None, as_json: bool) -> int:
    """Returns the exit status."""
    results = actions.improvements.results(id_)
    job = results.job
    if as_json:
        put_json(results.report())
    elif job.status == "done":
        put(f"{results.verdict} {results.about_search}")
        for finding in results.findings:
            put(f"\n{finding.evidence.summary}: {finding.problem}")
            put("\n".join(f"  {one.summary}\n  - {one.before}\n  + {one.after}" for one in finding.evidence.changes))
    say(usage_in_words(job.spent), "dim")
    if job.status == "done" and out:
        actions.improvements.write(id_, out)
        say(f"Wrote {'the better team' if results.findings else 'the team, unchanged,'} to {out}.", "green")
    elif job.status in ("paused", "failed"):
        advice = f"Go on{raising_the_cap(job)}: autoagents resume {id_} --out {out or 'FILE'}"
        say(f"{why_stopped(job)} {advice}".strip(), "yellow")
    elif job.status != "done":
        say("It was cancelled." if job.status == "cancelled" else results.stage)
    return EXIT_STATUS.get(job.status, PAUSED)
