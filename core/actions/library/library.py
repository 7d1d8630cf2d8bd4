"""Finding, renaming, copying and deleting designs and runs, and saving teams and agents for reuse."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Literal

from ...design import material, namesakes
from ...design.model import Agent, Design
from ...design.parameters import without_values
from ...errors import BadInput, NotFound
from ...store.blobs import hash_of
from ...store.design_store import DesignKind, DesignRow, search_words
from ...store.job_kinds import JobKind
from ...store.job_store import Ending, Job
from ...store.recordings import add_recorded_run, read_recording
from ...text.strings import fold, one_line, suggest
from ...values import fingerprint
from ..action_context import ActionContext
from ..control import Control
from ..designs.designs import TITLE_WIDTH, Designs, valid_title
from ..runs.runs import Runs

MAX_NAMESAKES = 100
MAX_TEAMS = 10_000


@dataclass(frozen=True)
class ListedDesign:
    id: str
    kind: DesignKind
    title: str
    version: int
    updated: float


class Library:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._store = context.store
        self._designs = Designs(context)

    def designs(
        self, kind: Literal["design", "team"] = "design", words: str = "", limit: int = 20, offset: int = 0
    ) -> tuple[list[ListedDesign], int]:
        """Returns one page, newest first, and the total count."""
        rows, total = self._store.designs.search(self._context.user, kind, words, limit, offset)
        return list(map(_listed, rows)), total

    def listed(self, id_: str) -> ListedDesign:
        return _listed(self._context.design(id_))

    def find_teams(self, name: str) -> list[ListedDesign]:
        """The saved teams with this name or id."""
        return [row for row in self.designs("team", limit=MAX_TEAMS)[0] if fold(name) in (fold(row.title), row.id)]

    def find_team(self, name: str) -> ListedDesign:
        if not (matching := self.find_teams(name)):
            titles = dict.fromkeys(row.title for row in self.designs("team", limit=MAX_TEAMS)[0])
            raise BadInput(f"There is no saved team {one_line(name)!r}. {suggest(name, titles)}")
        if matching[1:]:
            choices = "".join(f"\n  {id_}    {label}" for id_, label in self.labels(matching).items())
            raise BadInput(f"Several saved teams are called {name!r}. Choose one by its id, or rename one:{choices}")
        return matching[0]

    def content(self, listed: ListedDesign) -> Design:
        return self._store.designs.version(listed.id, listed.version).design

    def distinguishing_labels(self, rows: Sequence[ListedDesign]) -> dict[str, str]:
        """Returns, by id, what distinguishes each row from others with its title. Empty if the title is unique."""
        differences, by_title = {row.id: "" for row in rows}, defaultdict(list)
        for row in sorted(rows, key=lambda row: row.updated):
            by_title[fold(row.title)].append(row)
        for alike in by_title.values():
            if alike[1:]:
                differences |= namesakes.differences({row.id: self.content(row) for row in alike})
        return differences

    def labels(self, rows: Sequence[ListedDesign]) -> dict[str, str]:
        """Returns a display name for each id, such as "Writers (2 steps)"."""
        differs = self.distinguishing_labels(rows)
        return {row.id: f"{row.title} ({differs[row.id]})" if differs[row.id] else row.title for row in rows}

    def runs(self, words: str = "", limit: int | None = 20, offset: int = 0) -> tuple[list[Job], int]:
        return self._context.jobs_of_kind(JobKind.RUN, words, limit, offset)

    def runs_of(self, design_id: str) -> list[Job]:
        runs = self._store.jobs.where(
            20, source_id=self._context.design(design_id).id, owner=self._context.user, kind=JobKind.RUN
        )
        return [self._context.with_actual_status(job) for job in runs]

    def rename_run(self, id_: str, title: str) -> None:
        title, task = valid_title(title), self._store.designs.head(Runs(self._context).find(id_).design_id).design.task
        self._store.jobs.change(id_, title=title, words=search_words(title, task))

    def duplicate_design(self, id_: str) -> str:
        view = self._designs.view(id_)
        return self._designs.create(view.design, "Copied", _copy_title(view.row.title), view.row.kind)

    def duplicate_run(self, id_: str) -> str:
        """Creates a paused copy that reuses every finished step, to steer in another direction."""
        runs = Runs(self._context)
        run = runs.find(id_)
        if not self._store.designs.head(run.design_id).design.steps:
            raise BadInput("This run has no plan yet, so there is nothing to copy. Resume it first.")
        with self._store.transaction():
            source = self._store.designs.find(run.source_id)
            copy = runs.fork(run, {}, is_copy=True, is_recorded=run.is_recorded)
            self.rename_run(copy, _copy_title(run.title))
            if source:  # forking pointed the design's `based_on` at the copy; undo that
                self._store.designs.change(source.id, based_on=source.based_on)
            if run.status == "done":
                self._store.jobs.end(copy, Ending("done"))
                self._store.jobs.change(copy, endpoint=run.endpoint, model=run.model)
        return copy

    def open_recording(self, recording: bytes, title: str) -> str:
        """Adds a recorded run to the user's runs, unless it is among them."""
        run_id, rows = fingerprint(self._context.user, hash_of(recording))[:12], read_recording(recording)
        with self._store.transaction():
            if not self._store.jobs.find(run_id):
                add_recorded_run(self._store.database, rows, run_id, self._context.user, title)
        return run_id

    def delete_design(self, id_: str) -> None:
        """The design's runs are kept."""
        self._delete(self._context.design(id_).id)

    def delete_run(self, id_: str) -> None:
        run = Runs(self._context).find(id_)
        if (parent := self._store.jobs.find(run.parent_id)) and parent.kind is JobKind.IMPROVEMENT:
            raise BadInput(
                "An improvement's scores depend on this run. Delete that improvement, and the run goes with it."
            )
        for job in (*self._store.jobs.where(origin_id=id_), *self._store.jobs.where(source_id=id_)):
            if job.kind in (JobKind.JUDGE, JobKind.GRADE, JobKind.TESTS, JobKind.QUESTION):
                Control(self._context).stop(job.id)
                self._store.jobs.delete(job.id)
        Runs(self._context).transfer_reused_calls(run)
        self._delete(run.design_id)

    def save_team(self, design: Design, name: str, replace: bool = False) -> str:
        """If another team has the name, this one gets a number after it or, with `replace`, is its new version.

        Saving the same team again under the same name, as a double click does, makes no second one.
        """
        if not (design.agents and design.steps):
            raise BadInput("There is no team to save yet. Add an agent and a step first.")
        first, design = valid_title(name), material.as_team(without_values(design))
        with self._store.transaction():
            title, number = first, 1
            while (row := self._team_named(title)) and not replace and self.content(row) != design:
                number += 1
                title = f"{first[: TITLE_WIDTH - 10]} ({number})"
            if not row:
                return self._designs.create(design, "Saved as a team", title, kind="team")
            self._designs.edit(row.id, self.content(row), lambda _: design)
            return row.id

    def is_name_taken(self, design: Design, name: str) -> bool:
        """Whether a different team is saved under this name."""
        row = self._team_named(valid_title(name))
        return bool(row and self.content(row) != material.as_team(without_values(design)))

    def _team_named(self, title: str) -> ListedDesign | None:
        return next(
            (row for row in self.designs("team", title, MAX_NAMESAKES)[0] if fold(row.title) == fold(title)), None
        )

    def team_for_task(self, team: Design, task: str) -> Design:
        """A team's agents, plan and settings for another task, with its references and no material."""
        return material.for_other_task(team.but(task=task), ())

    def saved_agents(self) -> list[Agent]:
        return self._store.designs.saved_agents(self._context.user)

    def agents(self, words: str = "", limit: int = 20, offset: int = 0) -> tuple[list[Agent], int]:
        """Returns one page of the saved agents, sorted by name, and the total count."""
        found = [
            agent
            for agent in self.saved_agents()
            if all(
                word in fold(f"{agent.name} {agent.description} {agent.profile} {agent.goal}")
                for word in fold(words).split()
            )
        ]
        return found[offset : offset + limit], len(found)

    def save_agent(self, agent: Agent) -> None:
        """Replaces any saved agent of the same name."""
        if not agent.name.strip():
            raise BadInput("The agent has no name. Give it one before you save it.")
        self._store.designs.save_agent(self._context.user, agent)

    def change_agent(self, name: str, fields: Mapping[str, object]) -> None:
        with self._store.transaction():
            agent = self._agent(name).but(**fields)
            self.delete_agent(name)
            if fold(agent.name) in self._agents():
                raise BadInput(f"Another saved agent is called '{agent.label}'. Choose a different name.")
            self.save_agent(agent.but(name=valid_title(agent.name)))

    def duplicate_agent(self, name: str) -> None:
        agent, taken = self._agent(name), self._agents()
        names = (f"{agent.name} {number}" for number in count(2))
        self.save_agent(agent.but(name=next(free for free in names if fold(free) not in taken)))

    def delete_agent(self, name: str) -> None:
        self._store.designs.delete_agent(self._context.user, name)

    def _agents(self) -> dict[str, Agent]:
        return {fold(agent.name): agent for agent in self.saved_agents()}

    def _agent(self, name: str) -> Agent:
        if agent := self._agents().get(fold(name)):
            return agent
        raise NotFound(f"There is no saved agent '{one_line(name)}'. It may have been renamed or deleted.")

    def _delete(self, design_id: str) -> None:
        """Deleting a design also deletes the jobs that work on it, so they are stopped first."""
        jobs = self._store.jobs.where(design_id=design_id)
        for job in jobs:
            Control(self._context).stop(job.id)
        with self._store.blobs.sweeping():
            self._store.designs.delete(design_id)
        for job in jobs:
            self._context.runner.forget(job.id)


def _listed(row: DesignRow) -> ListedDesign:
    return ListedDesign(row.id, row.kind, row.title, row.head, row.updated)


def _copy_title(title: str) -> str:
    return f"{one_line(title, TITLE_WIDTH - len(' (copy)'))} (copy)"
