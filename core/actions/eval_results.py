"""What an evaluation has to show so far."""

from dataclasses import dataclass

from ..design.model import Design
from ..evals.experiments import Experiment
from ..evals.scores import Row, Score, of_whole_tasks, table
from ..evals.study import Study
from ..store.jobs import Job
from ..text import count, one_line
from ..warnings import StudioWarning, WarningCode
from .eval_orders import why_refused


@dataclass(frozen=True)
class Results:
    job: Job
    experiment: Experiment
    study: Study
    rows: list[Row]
    scores: list[Score]
    models: list[str]
    """More than one, if the model was changed on the way."""
    refused_tools: dict[str, list[str]]
    """By run."""

    @property
    def breakdown(self) -> dict[str, list[Score]]:
        return self.experiment.breakdown(self.study, of_whole_tasks(self.rows))

    @property
    def breakdown_tables(self) -> dict[str, list[tuple[str, ...]]]:
        return {title.capitalize(): table(scores, with_ties=False) for title, scores in self.breakdown.items()}

    @property
    def paper(self) -> dict[str, float]:
        return self.experiment.papers_figures(self.study)

    @property
    def row_titles(self) -> dict[str, str]:
        return self.experiment.row_titles(self.study)

    @property
    def ended(self) -> int:
        return sum(row.has_ended for row in self.rows)

    @property
    def unjudged(self) -> list[Row]:
        return [row for row in self.rows if row.status == "unjudged"]

    @property
    def warnings(self) -> list[StudioWarning]:
        """What the person should know before they rely on the scores."""
        warnings = list(self.study.warnings)
        if self.models[1:]:
            warnings.append(WarningCode.MODEL_CHANGED.of())
        if self.unjudged:
            tasks = count(len({row.task for row in self.unjudged}), "task")
            warnings.append(WarningCode.JUDGE_FAILED.of(tasks=tasks, detail=self.unjudged[0].note))
        if self.refused_tools:
            tools = sorted(set().union(*self.refused_tools.values()))
            runs = count(len(self.refused_tools), "run")
            names = one_line(", ".join(tools), 200)
            warnings.append(WarningCode.TOOLS_REFUSED.of(runs=runs, tools=names, reason=why_refused(tools)))
        return warnings


@dataclass(frozen=True)
class Drafted:
    method: str
    title: str
    design_id: str
    design: Design
