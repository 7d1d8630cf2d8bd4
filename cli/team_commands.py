"""The commands that make and check team files."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from autoagents_studio.core.actions.headless import Order
from autoagents_studio.core.disk import refuse_unwritable
from autoagents_studio.core.reports.notices import drafting_notices, why_stopped
from autoagents_studio.core.text.strings import count

from .console import print_json, say
from .options import EXIT_PAUSED, Attach, CapOptions, SettingOptions, open_actions
from .progress import follow


def draft(
    *,
    task: Annotated[str, Argument(metavar="TASK", help="What the team should deliver.")],
    out: Annotated[Path, Option(metavar="FILE", help="The team file to write: YAML or xlsx by its name, else JSON.")],
    attach: Attach = None,
    settings: SettingOptions,
    caps: CapOptions,
) -> None:
    """Draft a team and a plan, with every finding accepted, and write a team file."""
    refuse_unwritable(out, as_file=True)
    order = Order(task, attach=attach or (), settings=settings)
    with open_actions() as actions:
        job_id = actions.headless.start_draft(order, caps, out)
        follow(actions, job_id)
        if (job := actions.control.progress(job_id).job).status == "paused":
            say(f"Drafting is paused. {why_stopped(job)}".strip(), "yellow")
            say("To continue, run `autoagents` and open the design in the Library.")
            raise Exit(EXIT_PAUSED)
        design = actions.headless.drafted(job_id)
        for notice in drafting_notices(job, actions.reviews.repairs(job.design_id)):
            say(notice, "yellow")
        actions.exports.write_team(job_id, design, out)
    say(f"Wrote {count(len(design.agents), 'agent')} and {count(len(design.steps), 'step')} to {out}.", "green")


def check(file: Annotated[Path, Argument(metavar="FILE", help="A team file, as JSON, YAML or xlsx.")]) -> None:
    """Validate a team file, and print it as normal JSON. No model is called."""
    with open_actions() as actions:
        design = actions.headless.checked(file)
        for warning in actions.headless.warnings(design):
            say(f"Warning: {warning}", "yellow")
        print_json(actions.exports.team(design))
