"""From what a person asks for to an evaluation that can start: its data, its methods, and what it may use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..design import rules
from ..design.model import Design, refuse_oversize
from ..design.settings import Settings
from ..disk import write_file
from ..errors import BadInput
from ..evals import forecast
from ..evals.baselines import BASELINES
from ..evals.experiments import EXPERIMENTS, Experiment
from ..evals.methods import ABLATIONS, TITLES
from ..evals.public_data import File
from ..evals.records import MAX_BYTES
from ..evals.sources import Source
from ..evals.study import Arm, Case, Study
from ..execution.estimate import Estimate
from ..text import count, fold, one_line, suggest
from .comparisons import baseline_design
from .context import ActionContext
from .designs import Designs
from .headless import Headless
from .library import Library

MAX_TASKS = 1_000
MAX_TEAMS = 10


@dataclass(frozen=True)
class EvalOrder:
    experiment: str
    files: Sequence[File] = ()
    methods: Sequence[str] = ()
    teams: Sequence[tuple[str, Design]] = ()
    start: int = 0
    limit: int | None = None
    effort: str | None = None
    settings: Mapping[str, object] = field(default_factory=dict)


class EvalOrders:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._store = context.store
        self._downloads = context.store.home / "data"

    def downloaded(self, sources: Sequence[Source]) -> list[File]:
        """All of them, or none."""
        paths = [self._downloads / source.name for source in sources]
        return list(map(_read, paths)) if all(path.is_file() for path in paths) else []

    def download(self, sources: Sequence[Source]) -> None:
        for source in sources:
            if not (path := self._downloads / source.name).is_file():
                write_file(partial := path.with_suffix(".part"), source.fetch())
                partial.replace(path)

    def read(self, paths: Sequence[Path], sources: Sequence[Source]) -> list[File]:
        """In a folder, the files are looked for under their usual names."""
        inside = [[path / source.name for source in sources] if path.is_dir() else [] for path in paths]
        return [_read(file) for path, files in zip(paths, inside, strict=True) for file in files or [path]]

    def team(self, name: str) -> tuple[str, Design]:
        """A team file, or a saved team by its name."""
        saved, _ = Library(self._context).designs("team", limit=10_000)
        matching = [row for row in saved if fold(name) in (fold(row.title), row.id)]
        if len(matching) > 1:
            ids = ", ".join(row.id for row in matching)
            raise BadInput(f"Several saved teams are called {name!r}. Rename one, or give one of these ids: {ids}.")
        if matching:
            return matching[0].title, Designs(self._context).view(matching[0].id).design
        if not Path(name).suffix:
            raise BadInput(f"There is no saved team {one_line(name)!r}. {suggest(name, [row.title for row in saved])}")
        return Path(name).stem, Headless(self._context).checked(name)

    def study(self, order: EvalOrder) -> Study:
        experiment = EXPERIMENTS[order.experiment]
        chosen = {**({"effort": order.effort} if order.effort else {}), **order.settings}
        settings = Settings(effort="thorough").overridden(chosen)
        arms = [_arm(name, settings, experiment) for name in experiment.chosen_methods(order.methods)]
        arms += self._team_arms(order, chosen)
        cases = _cases(experiment, order)
        # Runs go side by side, so each gets only its share of the calls at once.
        share = max(1, settings.parallel // (len(cases) * len(arms) or 1))
        arms = [arm.but(design=arm.design.but(settings=arm.design.settings.but(parallel=share))) for arm in arms]
        title = experiment.study_title(cases)
        return Study(experiment=experiment.name, title=title, cases=cases, arms=arms, parallel=settings.parallel)

    def estimate(self, study: Study) -> Estimate:
        return forecast.estimate_study(EXPERIMENTS[study.experiment], study, self._store.preferences.endpoint())

    def _team_arms(self, order: EvalOrder, chosen: Mapping[str, object]) -> list[Arm]:
        if len(order.teams) > MAX_TEAMS:
            raise BadInput(f"There are {len(order.teams)} teams, and the limit is {MAX_TEAMS}. Leave some out.")
        arms: list[Arm] = []
        for title, team in order.teams:
            design = Library(self._context).team_on(team, "Any task.").but(settings=team.settings.overridden(chosen))
            if faults := rules.errors(design, self._store.preferences.tools().known()):
                raise BadInput(f"The team {title!r} cannot run. {faults[0]}")
            taken = {*TITLES, *(fold(arm.name) for arm in arms)}
            names = (title, *(f"{title} ({number})" for number in range(2, MAX_TEAMS + 2)))
            name = next(name for name in names if fold(name) not in taken)
            arms.append(Arm(name=name, title=name, design=design))
        return arms


def _arm(name: str, settings: Settings, experiment: Experiment) -> Arm:
    title = experiment.method_title(name)
    if name in BASELINES:
        return Arm(name=name, title=title, design=baseline_design(Design(settings=settings), name), baseline=name)
    ablated = settings.overridden(ABLATIONS.get(name, {}))
    if name in ABLATIONS and ablated == settings:
        raise BadInput(
            f"'{title}' would change nothing: these settings have that switched off already. "
            "Raise the effort, or leave that method out."
        )
    return Arm(name=name, title=title, design=Design(settings=ablated))


def _cases(experiment: Experiment, order: EvalOrder) -> list[Case]:
    limit = experiment.limit if order.limit is None else order.limit
    if order.start < 0 or (limit is not None and limit < 1):
        raise BadInput("The first task is number 0, and the limit is at least 1. Correct them.")
    if not (everything := experiment.cases(order.files)):
        raise BadInput("The data holds no task. Check that it is the right file.")
    if not (cases := everything[order.start :][:limit]):
        raise BadInput(
            f"The data has {count(len(everything), 'task')}, counted from 0, so there is no task {order.start}."
        )
    if len(cases) > MAX_TASKS:
        raise BadInput(f"There are {len(cases):,} tasks, and the limit is {MAX_TASKS:,}. Run a part of them at a time.")
    for case in cases:
        refuse_oversize(case.task)
    return [case.but(number=number) for number, case in enumerate(cases, order.start)]


def _read(path: Path) -> File:
    try:
        with path.open("rb") as file:
            return path.name, file.read(MAX_BYTES + 1)
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}. Check its path.") from None
