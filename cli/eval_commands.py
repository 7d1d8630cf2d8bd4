"""The commands that start, follow and read evaluations."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from autoagents_studio.core.actions.actions import Actions
from autoagents_studio.core.actions.evaluations.eval_orders import EvalOrder
from autoagents_studio.core.actions.evaluations.evaluations import about
from autoagents_studio.core.actions.results.exports import summary
from autoagents_studio.core.disk import refuse_overwriting, refuse_unwritable
from autoagents_studio.core.errors import BadInput
from autoagents_studio.core.text.strings import fold, suggest
from autoagents_studio.core.views import EXPERIMENTS, Experiment, File

from . import eval_output
from .console import print_json, print_result, say
from .options import (
    EXIT_PAUSED,
    EXIT_STATUS,
    AsJson,
    CapOptions,
    OnlyEstimate,
    SettingOptions,
    open_actions,
    with_option_groups,
)

app = Typer(no_args_is_help=True, rich_markup_mode=None, help="Measure whether teams help, on your model.")

EvalId = Annotated[str, Argument(metavar="EVAL_ID", help="As `autoagents eval list` lists it.")]
Csv = Annotated[Path | None, Option(metavar="FILE", help="Write a row for each task and method here.")]


def _add_command(experiment: Experiment) -> None:
    """Registers an experiment's command. All take the same options, and --help hides those that do not apply."""
    name, public, one_task = experiment.name, bool(experiment.data_sets), experiment.has_one_task
    methods, data_sets = ", ".join(experiment.typed_methods()), "|".join(experiment.data_sets)
    generated = experiment.is_generated

    @app.command(name, help=experiment.about, short_help=experiment.title)
    @with_option_groups
    def start(
        *,
        data: Annotated[
            list[Path] | None, Option(metavar="FILE", help="The data, or its folder.", hidden=not experiment.takes_data)
        ] = None,
        download: Annotated[bool, Option("--download", help="Fetch the data from GitHub.", hidden=not public)] = False,
        data_set: Annotated[
            str | None, Option(metavar=data_sets, help="Which to download, or to find in a folder.", hidden=not public)
        ] = None,
        method: Annotated[
            list[str] | None, Option(metavar="NAME", help=f"Only these of {methods}. Repeatable.", hidden=not methods)
        ] = None,
        team: Annotated[
            list[str] | None,
            Option(metavar="NAME|ID|FILE", help="A team to test. Repeatable.", hidden=not experiment.takes_teams),
        ] = None,
        attach: Annotated[
            list[Path] | None,
            Option(
                metavar="PATH", help="A file or folder for the cases. Repeatable.", hidden=not experiment.takes_teams
            ),
        ] = None,
        first: Annotated[int, Option("--start", metavar="N", help="The first task, from 0.", hidden=one_task)] = 0,
        limit: Annotated[int | None, Option(metavar="N", help="At most this many tasks.", hidden=one_task)] = None,
        seed: Annotated[int, Option(metavar="N", help="The random seed for the tasks.", hidden=not generated)] = 0,
        size: Annotated[
            int, Option(metavar="N", help="Documents and sheets are N times as long.", hidden=not generated)
        ] = 1,
        settings: SettingOptions,
        caps: CapOptions,
        estimate: OnlyEstimate = False,
        csv: Csv = None,
        as_json: AsJson = False,
    ) -> None:
        refuse_unwritable(csv, as_file=True)
        if (team or attach) and not experiment.takes_teams:
            raise BadInput(
                "Only your own cases take a team that you choose, or attachments. Use `autoagents eval cases`."
            )
        if (seed, size) != (0, 1) and not generated:
            raise BadInput("Only generated tasks have a seed and a size. Use `autoagents eval work`.")
        if (data or download or data_set) and not experiment.takes_data:
            say("It needs no data, so --data, --download and --data-set change nothing.", "yellow")
        with open_actions() as actions:
            caps = actions.configuration.with_default_caps(caps)
            files = _files(actions, experiment, data or (), data_set, download) if experiment.takes_data else []
            teams = [actions.eval_orders.team(one) for one in team or ()]
            order = EvalOrder(name, files, method or (), teams, first, limit, settings=settings, seed=seed, size=size)
            order = replace(
                order,
                attachments=actions.eval_orders.attachments_at(attach or ()),
                input_files=actions.eval_orders.input_files([*(data or ()), *(team or ())], attach or ()),
            )
            refuse_overwriting(csv, order.input_files)
            study = actions.eval_orders.study(order)
            eval_output.show_estimate(study, actions.eval_orders.estimate(study), as_json and estimate)
            for warning in actions.eval_orders.warnings(order, study):
                say(warning.text, "yellow")
            if not estimate:
                _follow_and_exit(actions, actions.evaluations.start(study, caps), csv, as_json)


for _experiment in EXPERIMENTS.values():
    _add_command(_experiment)


@app.command()
@with_option_groups
def resume(
    *,
    eval_id: EvalId,
    caps: CapOptions,
    csv: Csv = None,
    as_json: AsJson = False,
) -> None:
    """Resume an evaluation. No saved call is repeated."""
    with open_actions() as actions:
        actions.evaluations.refuse_bad_output_file(eval_id, csv)
        actions.evaluations.resume(eval_id, actions.evaluations.find(eval_id).caps.overridden(caps))
        _follow_and_exit(actions, eval_id, csv, as_json)


@app.command()
def show(eval_id: EvalId, csv: Csv = None, as_json: AsJson = False) -> None:
    """Show an evaluation's results so far."""
    with open_actions() as actions:
        actions.evaluations.refuse_bad_output_file(eval_id, csv)
        _output_results(actions, eval_id, csv, as_json)


@app.command("list")
def list_all(as_json: AsJson = False) -> None:
    """List the evaluations, newest first."""
    with open_actions() as actions:
        jobs, _ = actions.evaluations.listed(limit=None)
    if as_json:
        print_json([summary(job) | {"about": about(job)} for job in jobs])
    elif not jobs:
        say("There are no evaluations yet. Start one with: autoagents eval work --limit 4")
    else:
        for job in jobs:
            description = " · ".join(filter(None, [job.title, job.model, about(job)]))
            print_result(
                f"{job.id}  {job.status:<9}  {datetime.fromtimestamp(job.created):%Y-%m-%d %H:%M}  {description}"
            )


@app.command()
def pause(eval_id: EvalId) -> None:
    """Pause an evaluation and its runs, wherever it was started."""
    with open_actions() as actions:
        actions.control.pause(actions.evaluations.find(eval_id).id)
        job = actions.evaluations.find(eval_id)
    say(f"Pausing. Resume with: autoagents eval resume {eval_id}" if job.is_active else f"It is {job.status}.")


@app.command()
def cancel(eval_id: EvalId) -> None:
    """Stop an evaluation for good. Its results so far are kept."""
    with open_actions() as actions:
        actions.control.cancel(actions.evaluations.find(eval_id).id)
        status = actions.evaluations.find(eval_id).status
    say("Cancelled." if status == "cancelled" else "It is done already, so there is nothing to cancel.")


def _files(
    actions: Actions, experiment: Experiment, paths: Sequence[Path], data_set: str | None, download: bool
) -> list[File]:
    data_sets, orders = experiment.data_sets, actions.eval_orders
    if data_set is not None and fold(data_set) not in data_sets:
        raise BadInput(f"There is no data set {data_set!r}. {suggest(data_set, data_sets)}")
    sources = data_sets.get(fold(data_set or next(iter(data_sets), "")), ())
    if paths:
        return orders.read(paths, sources)
    if not sources:
        raise BadInput("Give your cases with --data FILE: a CSV or JSONL file with 'task', and 'words' or 'rubric'.")
    if download:
        orders.download(sources)
    if files := orders.downloaded(sources):
        return files
    urls = "".join(f"\n  {source.url}" for source in sources)
    raise BadInput(f"The data is not included. Give your copy with --data FILE, or add --download to fetch:{urls}")


def _follow_and_exit(actions: Actions, eval_id: str, csv: Path | None, as_json: bool) -> None:
    say(f"Evaluation {eval_id}", "bold")
    eval_output.follow(actions, eval_id)
    _output_results(actions, eval_id, csv, as_json)
    raise Exit(EXIT_STATUS.get(actions.evaluations.find(eval_id).status, EXIT_PAUSED))


def _output_results(actions: Actions, eval_id: str, csv: Path | None, as_json: bool) -> None:
    eval_output.show_results(actions, eval_id, as_json)
    if csv:
        actions.evaluations.write(eval_id, csv)
