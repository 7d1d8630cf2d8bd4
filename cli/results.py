"""The commands that go on from a result."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from autoagents_studio.core.actions.notices import usage_in_words, why_stopped

from .console import put, say
from .options import EXIT_STATUS, PAUSED, RunId, opened
from .progress import follow


def export(
    run_id: RunId, file: Annotated[Path, Argument(metavar="FILE", help="It ends in .docx, .pdf, .html or .md.")]
) -> None:
    """Save a run's result as one document, with its charts and its sources."""
    with opened() as actions:
        warning = actions.documents.write(run_id, file)
    if warning:
        say(warning, "yellow")
    say(f"Saved {file}.")


def ask(run_id: RunId, question: Annotated[str, Argument(metavar="QUESTION")]) -> None:
    """Answer a question from a run's memory and files. The run stays as it is."""
    with opened() as actions:
        follow(actions, job_id := actions.questions.ask(run_id, question))
        asked = actions.questions.find(job_id)
    if asked.answer is None:
        say(why_stopped(asked.job) or "It was stopped before it had an answer.", "red")
        raise Exit(EXIT_STATUS.get(asked.job.status, PAUSED))
    put(asked.answer)
    for warning in asked.warnings:
        say(warning.text, "yellow")
    say(usage_in_words(asked.job.spent), "dim")
