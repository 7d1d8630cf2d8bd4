"""Terminal output for an evaluation: its estimate, a line for each finished row, and its scores."""

import time
from contextlib import suppress
from dataclasses import asdict

from autoagents_studio.core.actions.actions import Actions
from autoagents_studio.core.actions.evaluations.evaluations import DraftedTeam, Results
from autoagents_studio.core.reports.notices import describe_usage, pause_notice
from autoagents_studio.core.reports.run_view import Progress
from autoagents_studio.core.text.strings import count, duration, money, one_line
from autoagents_studio.core.views import Estimate, Study

from .console import print_json, print_result, say
from .options import cap_advice
from .progress import announce_built_in

POLL_SECONDS = 2


def show_estimate(study: Study, estimate: Estimate, as_json: bool) -> None:
    low, high = estimate.low, estimate.high
    cost = "cost unknown" if high.cost is None else f"{money(low.cost)} to {money(high.cost)}"
    calls = count(low.calls, "call") if low.calls == high.calls else f"{low.calls:,} to {high.calls:,} calls"
    say(f"{count(len(study.cases), 'task')}. Estimate: {calls}, {low.tokens:,} to {high.tokens:,} tokens, {cost}.")
    if as_json:
        print_json({"tasks": len(study.cases), "estimate": asdict(estimate)})


def follow(actions: Actions, eval_id: str) -> None:
    """Shows progress until the evaluation ends or pauses. Ctrl-C pauses it."""
    printed = {(row.task, row.method) for row in actions.evaluations.results(eval_id).rows if row.status == "done"}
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
            if row.has_ended and (row.task, row.method) not in printed:
                printed.add((row.task, row.method))
                outcome = (row.note or "done.") if row.status == "done" else f"{row.status}. {row.note}"
                line = f"[{len(printed)}/{len(results.rows)}] Task {row.task}, {names[row.method]}: {outcome}"
                say(one_line(line, 200), "dim" if row.status == "done" else "red")

    announce_built_in(actions)
    with suppress(KeyboardInterrupt):
        actions.headless.wait(eval_id, report)
        report(actions.control.progress(eval_id))


def show_results(actions: Actions, eval_id: str, as_json: bool) -> None:
    results = actions.evaluations.results(eval_id)
    if as_json:
        print_json(actions.evaluations.report(eval_id))
    else:
        print_result(f"{results.job.title}, on {', '.join(results.models)}\n")
        if results.scores:
            print_result(_format_table(actions.evaluations.score_table(results)))
        for title, grid in results.breakdown_tables.items():
            print_result(f"\n{title}\n{_format_table(grid)}")
        for team in actions.evaluations.drafted(eval_id):
            print_result(_format_team(team))
        if results.paper:
            print_result("\nThe paper's figures, for GPT-4:")
            print_result("\n".join(f"  {score:.1f}  {title}" for title, score in results.paper.items()))
    _show_status(results)
    outage = actions.evaluations.outage(eval_id) if results.job.status == "done" else ""
    for warning in filter(None, [*map(str, results.warnings), outage]):
        say(warning, "yellow")
    if results.job.status == "done" and (outage or results.unjudged):
        say(f"Retry what failed with: autoagents eval resume {eval_id}", "yellow")


def _show_status(results: Results) -> None:
    job, spent, resume_command = results.job, results.job.spent, f"autoagents eval resume {results.job.id}"
    say(describe_usage(spent) + ("" if job.is_active else f" · {duration(spent.seconds)}"), "dim")
    if job.status != "done":
        say(f"{results.ended} of {len(results.rows)} rows have ended. Scores cover only tasks all methods finished.")
    if job.status == "failed":
        say(f"{job.error}\nThe work so far is kept. Resume with: {resume_command}", "red")
    elif job.status == "cancelled":
        say("The evaluation was cancelled.")
    elif job.status == "paused":
        advice = f"Resume with `{resume_command}`{cap_advice(job)}."
        say(" ".join(filter(None, ["The evaluation is paused.", pause_notice(job), advice])), "yellow")


def _format_table(grid: list[tuple[str, ...]]) -> str:
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    return "\n".join("  ".join([title.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]) for title, *cells in grid)


def _format_team(team: DraftedTeam) -> str:
    design = team.design
    agents = [f"  {agent.label}: {one_line(agent.goal or agent.profile, 100)}" for agent in design.agents]
    steps = [
        f"  {number}. {step.label} ({', '.join(agent.label for agent in design.agents_of(step))})"
        for number, step in enumerate(design.steps, 1)
    ]
    return "\n".join([team.title, *agents, *steps, ""])
