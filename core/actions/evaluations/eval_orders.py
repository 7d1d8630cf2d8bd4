"""Turns a request for an evaluation into a study that can start: its cases, methods, warnings and estimate."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...batches.parent_plan import Arm, Case
from ...design import material, rules
from ...design.model import Attachment, Design, refuse_oversize
from ...design.settings import Settings, with_effort
from ...disk import read_up_to, write_file
from ...documents.attachments import Upload, collect_uploads, ingest, input_files, tokens_of
from ...errors import BadInput
from ...evals.baselines import BASELINES
from ...evals.datasets.public_data import File, Source
from ...evals.experiments import EXPERIMENTS, Experiment
from ...evals.experiments.base import TaskSource
from ...evals.study import ABLATIONS, ONE_AGENT, TITLES, Study
from ...spending import study_estimate
from ...spending.estimate import Estimate
from ...tables.reading import MAX_BYTES
from ...text.strings import count, fold, one_line
from ...tools.toolbox import Toolbox
from ...warnings import StudioWarning, WarningCode
from ..action_context import ActionContext
from ..headless import Headless
from ..library.library import Library
from ..results.comparisons import baseline_design

MAX_TASKS = 1_000
MAX_TEAMS = 10


@dataclass(frozen=True)
class Team:
    title: str
    design: Design
    version: int | None = None
    id: str = ""
    """`id` and `version` are set only for a team in the Library."""


@dataclass(frozen=True)
class EvalOrder:
    experiment: str
    files: Sequence[File] = ()
    methods: Sequence[str] = ()
    teams: Sequence[Team] = ()
    start: int = 0
    limit: int | None = None
    effort: str | None = None
    settings: Mapping[str, object] = field(default_factory=dict)
    seed: int = 0
    size: int = 1
    saved_cases: Sequence[Case] = ()
    attachments: Sequence[Attachment] = ()
    input_files: Sequence[str] = ()


class EvalOrders:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._store = context.store
        self._downloads = context.store.home / "data"

    def downloaded(self, sources: Sequence[Source]) -> list[File]:
        """Returns the downloaded files, or an empty list if any is missing."""
        paths = [self._downloads / source.name for source in sources]
        return list(map(_read, paths)) if all(path.is_file() for path in paths) else []

    def download(self, sources: Sequence[Source]) -> None:
        for source in sources:
            if not (path := self._downloads / source.name).is_file():
                write_file(partial := path.with_suffix(".part"), source.fetch())
                partial.replace(path)

    def read(self, paths: Sequence[Path], sources: Sequence[Source]) -> list[File]:
        """Reads the data files. In a folder, they are looked up by their default names."""
        inside = [[path / source.name for source in sources] if path.is_dir() else [] for path in paths]
        return [_read(file) for path, files in zip(paths, inside, strict=True) for file in files or [path]]

    def attachments(self, uploads: Sequence[Upload]) -> list[Attachment]:
        return ingest(uploads, self._store.blobs)

    def attachments_at(self, paths: Iterable[Path]) -> list[Attachment]:
        return self.attachments(collect_uploads(paths))

    def input_files(self, named: Iterable[str | Path], attached: Iterable[Path]) -> tuple[str, ...]:
        return input_files(named, attached)

    def team(self, name: str) -> Team:
        """Loads a saved team by its id or name, or else a team file."""
        library = Library(self._context)
        if Path(name).suffix and not library.find_teams(name):
            return Team(Path(name).stem, Headless(self._context).checked(name))
        return self.listed_team(library.find_team(name).id)

    def listed_team(self, id_: str) -> Team:
        """Loads any design in the Library as a team."""
        library = Library(self._context)
        row = library.listed(id_)
        title = library.labels(library.find_teams(row.title)).get(id_, row.title)
        return Team(title, library.content(row), row.version, id_)

    def study(self, order: EvalOrder) -> Study:
        experiment = EXPERIMENTS[order.experiment]
        chosen = with_effort(order.settings, order.effort)
        settings = Settings(effort=experiment.effort).overridden(chosen)
        tools = self._store.preferences.tools().offered()
        arms = [_arm(name, settings, tools) for name in experiment.chosen_methods(order.methods)]
        arms += self._team_arms(order, chosen)
        cases = list(map(self._with_reading_tokens, _cases(experiment, order)))
        _refuse_idle_steps(arms, cases)
        # Runs execute in parallel, so each gets only its share of the concurrent calls.
        share = max(1, settings.parallel // (len(cases) * len(arms) or 1))
        arms = [arm.but(design=arm.design.but(settings=arm.design.settings.but(parallel=share))) for arm in arms]
        profile = self._store.preferences.connections().model_for("agent").profile
        return Study(
            experiment=experiment.name,
            title=experiment.study_title(cases),
            cases=cases,
            arms=arms,
            parallel=settings.parallel,
            about=_about(order, arms),
            input_files=order.input_files,
            warnings=tuple(experiment.warnings(cases, order.files, profile)),
        )

    def warnings(self, order: EvalOrder, study: Study) -> list[StudioWarning]:
        """Warns of attachments and tools that the teams will lack, before anything is spent."""
        in_every_case = set.intersection(*({fold(item.name) for item in case.attachments} for case in study.cases))
        warnings = [
            WarningCode.CASES_LACK_ATTACHMENTS.of(team=team.title, names=one_line(names, 200))
            for team in order.teams
            if (names := ", ".join(item.name for item in team.design.material if fold(item.name) not in in_every_case))
        ]
        tools, running = self._store.preferences.tools(), not EXPERIMENTS[study.experiment].drafts_only
        teams = [arm.design for arm in study.arms if running and arm.baseline not in BASELINES]
        wanted = {name for team in teams for agent in team.agents for name in agent.tools}
        if not all(team.agents for team in teams):  # the Planner may assign any tool
            wanted |= set(tools.offered())
        toolbox = Toolbox(tools, {})
        if asking := [name for name in sorted(wanted) if (tool := toolbox.tool(name)) and tool.asks]:
            warnings.append(
                WarningCode.TOOLS_WILL_BE_REFUSED.of(
                    tools=one_line(", ".join(asking), 200), reason=refusal_reason(asking)
                )
            )
        return [*warnings, *study.warnings]

    def estimate(self, study: Study) -> Estimate:
        return study_estimate.estimate_study(
            EXPERIMENTS[study.experiment], study, self._store.preferences.connections()
        )

    def _with_reading_tokens(self, case: Case) -> Case:
        size = sum(tokens_of(item, self._store.blobs) for item in case.attachments)
        return case.but(reading_tokens=size) if size else case

    def _team_arms(self, order: EvalOrder, chosen: Mapping[str, object]) -> list[Arm]:
        if len(order.teams) > MAX_TEAMS:
            raise BadInput(f"There are {len(order.teams)} teams, and the limit is {MAX_TEAMS}. Leave some out.")
        arms: list[Arm] = []
        for team in order.teams:
            title, settings = team.title, team.design.settings.overridden(chosen)
            design = team.design.but(settings=settings)
            bare = material.for_other_task(design.but(task="Any task."), ())
            if errors := rules.errors(bare, self._store.preferences.tools().known()):
                raise BadInput(f"The team {title!r} cannot run. {errors[0]}")
            taken = {*TITLES, *map(fold, TITLES.values()), *(fold(arm.name) for arm in arms)}
            names = (title, *(f"{title} ({number})" for number in range(2, MAX_TEAMS + 2)))
            name = next(name for name in names if fold(name) not in taken)
            arms.append(Arm(name=name, title=name, design=design))
        return arms


def refusal_reason(tools: Sequence[str]) -> str:
    sandbox = " Without a sandbox, run_python always asks." if "run_python" in tools else ""
    return f"They need your approval, and an evaluation asks nobody. You can allow them in Settings.{sandbox}"


def _arm(name: str, settings: Settings, tools: Iterable[str]) -> Arm:
    title = TITLES[name]
    if name in (*BASELINES, ONE_AGENT):
        design = baseline_design(Design(settings=settings), name, tools)
        return Arm(name=name, title=title, design=design, baseline=name)
    ablated = settings.overridden(ABLATIONS.get(name, {}))
    if name in ABLATIONS and ablated == settings:
        raise BadInput(
            f"'{title}' would change nothing: these settings have that switched off already. "
            "Raise the effort, or leave that method out."
        )
    return Arm(name=name, title=title, design=Design(settings=ablated))


def _about(order: EvalOrder, arms: Sequence[Arm]) -> str:
    own = len(arms) - len(order.teams)
    versions = [None] * own + [team.version for team in order.teams]
    methods = [f"{arm.title}, version {at}" if at else arm.title for arm, at in zip(arms, versions, strict=True)]
    efforts = dict.fromkeys(arm.design.settings.effort for arm in arms if not arm.baseline)
    facts = [
        *methods,
        *([f"{' and '.join(efforts)} effort"] if efforts else []),
        *(f"{name}={value}" for name, value in order.settings.items() if name not in ("effort", "parallel")),
        one_line(", ".join(name for name, _ in order.files)),
        f"seed {order.seed}, size {order.size}" if EXPERIMENTS[order.experiment].is_generated else "",
        f"from task {order.start}" if order.start else "",
    ]
    return " · ".join(filter(None, facts))


def _cases(experiment: Experiment, order: EvalOrder) -> list[Case]:
    limit = experiment.limit if order.limit is None else order.limit
    if order.start < 0 or (limit is not None and limit < 1):
        raise BadInput("The first task is number 0, and the limit is at least 1. Correct them.")
    numbers = range(order.start, order.start + (limit or 0))
    if experiment.is_generated:
        _refuse_too_many(limit or 0)
    teams = [team.design for team in order.teams]
    supply = TaskSource(order.files, order.seed, order.size, numbers, teams, order.saved_cases, order.attachments)
    if not (everything := experiment.cases(supply)):
        raise BadInput("The data contains no task. Check that it is the right file.")
    if not (cases := everything if experiment.is_generated else everything[order.start :][:limit]):
        raise BadInput(
            f"The data has {count(len(everything), 'task')}, counted from 0, so there is no task {order.start}."
        )
    _refuse_too_many(len(cases))
    for case in cases:
        refuse_oversize(case.task)
    return [case.but(number=number) for number, case in enumerate(cases, order.start)]


def _refuse_idle_steps(arms: Sequence[Arm], cases: Sequence[Case]) -> None:
    bare = next((case for case in cases if not (case.attachments or case.recipe)), None)
    for arm in arms:
        if bare and (idle := rules.steps_without_attachments(material.for_other_task(arm.design, ()))):
            raise BadInput(f"The team {arm.title!r} cannot do the case {bare.title!r}. {idle[0]}")


def _refuse_too_many(tasks: int) -> None:
    if tasks > MAX_TASKS:
        raise BadInput(f"There are {tasks:,} tasks, and the limit is {MAX_TASKS:,}. Run a part of them at a time.")


def _read(path: Path) -> File:
    return path.name, read_up_to(path, MAX_BYTES)
