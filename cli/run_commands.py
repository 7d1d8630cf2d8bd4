"""The commands that start, follow, inspect and export runs, and ask questions about them."""

import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from autoagents_studio.core.actions.actions import Actions
from autoagents_studio.core.actions.headless import Order, typed_answer
from autoagents_studio.core.actions.results.exports import all_warnings, summary
from autoagents_studio.core.disk import refuse_unwritable
from autoagents_studio.core.errors import BadInput
from autoagents_studio.core.reports.notices import describe_usage, verification_of, why_stopped
from autoagents_studio.core.text.strings import duration
from autoagents_studio.core.views import YES_OR_NO, Job, JobKind, Json

from . import batch_command, improve_command
from .console import print_json, print_result, say
from .options import (
    EXIT_PAUSED,
    EXIT_STATUS,
    AsJson,
    Attach,
    CapOptions,
    OutFolder,
    ParameterOptions,
    RunId,
    SetOptions,
    SettingOptions,
    cap_advice,
    open_actions,
)
from .progress import follow, step_suffix

PARENT_JOB_MODULES = {JobKind.BATCH: batch_command, JobKind.IMPROVEMENT: improve_command}
"""`resume` and `show` delegate these kinds of job to their modules."""


def run(
    *,
    task: Annotated[str | None, Argument(metavar="[TASK]", help="What the team should deliver.")] = None,
    team: Annotated[Path | None, Option(metavar="FILE", help="Run this team, instead of drafting one.")] = None,
    from_run: Annotated[str | None, Option("--from", metavar="RUN_ID", help="Reuse its unchanged steps.")] = None,
    attach: Attach = None,
    parameters: ParameterOptions,
    settings: SettingOptions,
    caps: CapOptions,
    out: OutFolder = None,
    as_json: AsJson = False,
) -> None:
    """Run a task, a team file, or an earlier run again with changes."""
    refuse_unwritable(out)
    order = Order(task, team, from_run, attach or (), settings=settings, parameters=parameters)
    with open_actions() as actions:
        run_id = actions.headless.start_run(order, caps, present=_at_terminal())
        _follow_and_exit(actions, run_id, out, as_json)


def update(
    *, run_id: RunId, attach: Attach = None, caps: CapOptions, out: OutFolder = None, as_json: AsJson = False
) -> None:
    """Do a finished run's job again, with the attachments as all of its material. Only what changed is redone."""
    refuse_unwritable(out)
    with open_actions() as actions:
        _follow_and_exit(
            actions, actions.headless.start_update(run_id, attach or (), caps, _at_terminal()), out, as_json
        )


def revise(
    run_id: RunId,
    request: Annotated[str, Argument(metavar="REQUEST", help="What should change.")],
    permanent: Annotated[bool, Option("--permanent", help="Make it part of the steps' instructions too.")] = False,
    out: OutFolder = None,
    as_json: AsJson = False,
) -> None:
    """Revise a run's result in a new run. Only the steps that the request touches are redone."""
    refuse_unwritable(out)
    with open_actions() as actions:
        _follow_and_exit(actions, actions.headless.start_revision(run_id, request, permanent), out, as_json)


def resume(
    *,
    run_id: RunId,
    caps: CapOptions,
    answer: Annotated[str | None, Option(metavar="TEXT", help="Answer the question that the run waits on.")] = None,
    settings: SetOptions,
    out: OutFolder = None,
    as_json: AsJson = False,
) -> None:
    """Resume a paused or failed run, batch or improvement. No saved call is repeated, even with other settings."""
    with open_actions() as actions:
        actions.headless.refuse_bad_output_path(run_id, out)
        actions.headless.resume(run_id, caps, answer, settings)
        if commands := PARENT_JOB_MODULES.get(actions.headless.find(run_id).kind):
            commands.follow_and_exit(actions, run_id, out, as_json)
        _follow_and_exit(actions, run_id, out, as_json)


def runs(as_json: AsJson = False) -> None:
    """List the runs, newest first."""
    with open_actions() as actions:
        jobs, _ = actions.library.runs(limit=None)
        labels = {} if as_json else actions.runs.labels(jobs)
    if as_json:
        print_json([summary(job) for job in jobs])
    elif not jobs:
        say('There are no runs yet. Start one with: autoagents run "your task"')
    else:
        for job in jobs:
            name = f"{job.title} ({labels[job.id]})" if labels[job.id] else job.title
            print_result(f"{job.id}  {job.status:<9}  {datetime.fromtimestamp(job.created):%Y-%m-%d %H:%M}  {name}")


def show(run_id: RunId, out: OutFolder = None, as_json: AsJson = False) -> None:
    """Show a run's steps and its result."""
    with open_actions() as actions:
        actions.headless.refuse_bad_output_path(run_id, out)
        if commands := PARENT_JOB_MODULES.get(actions.headless.find(run_id).kind):
            commands.report_outcome(actions, run_id, out, as_json)
            return
        report, run = actions.exports.report(run_id), actions.runs.find(run_id)
        if out:
            actions.exports.write(run_id, out)
    if not as_json:
        steps = [
            f"  {step['status']:<8} {step['id']}{step_suffix(step['reused'], step['verdict'])}"
            for step in report["steps"]
        ]
        print_result("\n".join([f"{report['title']}: {report['status']}", *steps, ""]))
    _show_report(report, run, as_json)


def pause(run_id: RunId) -> None:
    """Pause a run, wherever it was started. The calls in flight finish first."""
    with open_actions() as actions:
        actions.control.pause(actions.headless.find(run_id).id)
        job = actions.control.progress(run_id).job
    say(f"Pausing. Resume with: autoagents resume {run_id}" if job.is_active else f"The run is {job.status}.")


def cancel(run_id: RunId) -> None:
    """Stop a run for good, wherever it was started. Its finished steps are kept."""
    with open_actions() as actions:
        actions.control.stop(actions.headless.find(run_id).id)
        status = actions.headless.find(run_id).status
    say("Cancelled." if status == "cancelled" else "The run is done already, so there is nothing to cancel.")


def _at_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def _follow_and_exit(actions: Actions, run_id: str, out: Path | None, as_json: bool) -> None:
    say(f"Run {run_id}", "bold")
    while follow(actions, run_id) and _at_terminal() and _ask_next_question(actions, run_id):
        pass
    report = actions.exports.report(run_id)
    _show_report(report, actions.runs.find(run_id), as_json)
    if out:
        actions.exports.write(run_id, out)
    raise Exit(EXIT_STATUS.get(report["status"], EXIT_PAUSED))


def _ask_next_question(actions: Actions, run_id: str) -> bool:
    """Asks the next open question at the terminal. Returns False if there is none, or the user skips it."""
    question = next(iter(actions.control.progress(run_id).unanswered), None)
    if question is None:
        return False
    say(_format_question(question.model_dump()), "bold")
    try:
        actions.control.answer(run_id, question.id, typed_answer(question, input()))
    except BadInput as error:
        say(str(error), "red")
    except (EOFError, KeyboardInterrupt):
        return False
    return True


def _format_question(question: Json) -> str:
    detail = question["detail"]
    lines = [question["text"], *(f"  {change['summary']}: {change['after']}" for change in detail.get("changes", ()))]
    lines += [f"  {name}: {value}" for name, value in detail.get("arguments", {}).items()]
    return "\n".join([*lines, *(["Answer yes or no."] if question["kind"] in YES_OR_NO else [])])


def _show_report(report: Json, run: Job, as_json: bool) -> None:
    if as_json:
        print_json(report)
    elif report["result"] is not None:
        print_result(report["result"])
    for warning in all_warnings(report):
        say(warning, "yellow")
    for kind, names in report.get("changes", {}).items():
        if names:
            say(f"Attachments {kind}: {', '.join(names)}")
    if report["files"]:
        say(f"Files: {', '.join(report['files'])}")
    resume_command = f"autoagents resume {report['id']}"
    checked = verification_of(report)
    say(" · ".join(filter(None, (describe_usage(run.spent), duration(report["seconds"]), checked))), "dim")
    questions = [question for question in report["waiting"] if question["kind"] != "breakpoint"]
    if report["status"] == "failed":
        say(f"{report['error']}\nThe work so far is kept. Resume with: {resume_command}", "red")
    elif report["status"] == "cancelled":
        say(f"The run was cancelled. To reuse its finished steps: autoagents run --from {report['id']}")
    elif report["status"] == "paused" and questions:
        say(
            f'The run waits for you: {_format_question(questions[0])}\nResume with: {resume_command} --answer "..."',
            "yellow",
        )
    elif report["status"] == "paused":
        advice = f"Resume with `{resume_command}`{cap_advice(run)}."
        say(" ".join(filter(None, ["The run is paused.", report["notice"], advice])), "yellow")


def export(
    run_id: RunId,
    file: Annotated[Path, Argument(metavar="FILE", help="It ends in .docx, .pdf, .html, .md, .xlsx or .csv.")],
    template: Annotated[Path | None, Option(metavar="FILE.docx", help="Take its styles, header and footer.")] = None,
) -> None:
    """Save a run's result as one document, with its charts and its sources."""
    with open_actions() as actions:
        warning = actions.documents.write(run_id, file, template)
    if warning:
        say(warning, "yellow")
    say(f"Saved {file}.")


def ask(run_id: RunId, question: Annotated[str, Argument(metavar="QUESTION")]) -> None:
    """Answer a question from a run's memory and files. The run stays as it is."""
    with open_actions() as actions:
        follow(actions, job_id := actions.questions.ask(run_id, question))
        asked = actions.questions.find(job_id)
    if asked.answer is None:
        say(why_stopped(asked.job) or "It was stopped before it had an answer.", "red")
        raise Exit(EXIT_STATUS.get(asked.job.status, EXIT_PAUSED))
    print_result(asked.answer)
    for warning in asked.warnings:
        say(warning.text, "yellow")
    say(describe_usage(asked.job.spent), "dim")
