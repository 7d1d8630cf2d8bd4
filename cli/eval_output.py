"""An evaluation at the terminal: its estimate, a line for each row as it ends, and its scores."""

import time
from contextlib import suppress
from dataclasses import asdict

from autoagents_studio.core.actions.actions import Actions
from autoagents_studio.core.actions.evaluations.evaluations import Drafted, Results
from autoagents_studio.core.reports.notices import pause_notice, usage_in_words
from autoagents_studio.core.reports.run_view import Progress
from autoagents_studio.core.text.strings import count, duration, money, one_line
from autoagents_studio.core.views import Estimate, Study

from .console import put, put_json, say
from .options import raising_the_cap
from .progress import tell_of_built_in

POLL_SECONDS = 2


def tell_estimate(study: Study, estimate: Estimate, as_json: bool) -> None:
    low, high = estimate.low, estimate.high
    cost = "cost unknown" if high.cost is None else f"{money(low.cost)} to {money(high.cost)}"
    calls = count(low.calls, "call") if low.calls == high.calls else f"{low.calls:,} to {high.calls:,} calls"
    say(f"{count(len(study.cases), 'task')}. Estimate: {calls}, {low.tokens:,} to {high.tokens:,} tokens, {cost}.")
    if as_json:
        put_json({"tasks": len(study.cases), "estimate": asdict(estimate)})


def follow(actions: Actions, eval_id: str) -> None:
    """Returns when the evaluation ends or pauses. Ctrl-C pauses it."""
    said = {(row.task, row.method) for row in actions.evaluations.results(eval_id).rows if row.status == "done"}
    polled, activity = time.monotonic(), ""

    def report(progress: Progress) -> None:
        nonlocal polled, activity
        if progress.job.is_active and time.monotonic() - polled < POLL_SECONDS:
            return
        if progress.job.activity not in ("", activity):
            say(activity := progress.job.activity, "dim")
        results = actions.evaluations.results(eval_id)
        names, polled = results.row_titles, time.monotonic()
        for row in results.rows:
            if row.has_ended and (row.task, row.method) not in said:
                said.add((row.task, row.method))
                outcome = (row.note or "done.") if row.status == "done" else f"{row.status}. {row.note}"
                line = f"[{len(said)}/{len(results.rows)}] Task {row.task}, {names[row.method]}: {outcome}"
                say(one_line(line, 200), "dim" if row.status == "done" else "red")

    tell_of_built_in(actions)
    with suppress(KeyboardInterrupt):
        actions.headless.wait(eval_id, report)
        report(actions.control.progress(eval_id))


def tell(actions: Actions, eval_id: str, as_json: bool) -> None:
    results = actions.evaluations.results(eval_id)
    if as_json:
        put_json(actions.evaluations.report(eval_id))
    else:
        put(f"{results.job.title}, on {', '.join(results.models)}\n")
        if results.scores:
            put(_aligned(actions.evaluations.score_table(results)))
        for title, grid in results.breakdown_tables.items():
            put(f"\n{title}\n{_aligned(grid)}")
        for team in actions.evaluations.drafted(eval_id):
            put(_team(team))
        if results.paper:
            put("\nThe paper's figures, for GPT-4:")
            put("\n".join(f"  {score:.1f}  {title}" for title, score in results.paper.items()))
    _tell_state(results)
    outage = actions.evaluations.outage(eval_id) if results.job.status == "done" else ""
    for warning in filter(None, [*map(str, results.warnings), outage]):
        say(warning, "yellow")
    if results.job.status == "done" and (outage or results.unjudged):
        say(f"Try what failed again with: autoagents eval resume {eval_id}", "yellow")


def _tell_state(results: Results) -> None:
    job, spent, again = results.job, results.job.spent, f"autoagents eval resume {results.job.id}"
    say(usage_in_words(spent) + ("" if job.is_active else f" · {duration(spent.seconds)}"), "dim")
    if job.status != "done":
        say(f"{results.ended} of {len(results.rows)} rows have ended. Scores count the tasks that every method ended.")
    if job.status == "failed":
        say(f"{job.error}\nThe work so far is kept. Go on with: {again}", "red")
    elif job.status == "cancelled":
        say("The evaluation was cancelled.")
    elif job.status == "paused":
        raising = raising_the_cap(job)
        say(
            " ".join(filter(None, ["The evaluation is paused.", pause_notice(job), f"Go on with `{again}`{raising}."])),
            "yellow",
        )


def _aligned(grid: list[tuple[str, ...]]) -> str:
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    return "\n".join("  ".join([title.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]) for title, *cells in grid)


def _team(team: Drafted) -> str:
    design = team.design
    agents = [f"  {agent.label}: {one_line(agent.goal or agent.profile, 100)}" for agent in design.agents]
    steps = [
        f"  {number}. {step.label} ({', '.join(agent.label for agent in design.agents_of(step))})"
        for number, step in enumerate(design.steps, 1)
    ]
    return "\n".join([team.title, *agents, *steps, ""])
