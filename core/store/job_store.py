"""Jobs, and the commands that users append to them."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self, TypeVar

from pydantic import Field, ValidationError
from sqlalchemy import ColumnElement, bindparam, delete, func, select, update

from ..errors import BadInput
from ..execution.controls import COMMAND, Cancel, Command, Controls, Pause
from ..llm.halts import PauseCause, PauseReason
from ..llm.messages import Json
from ..llm.models.endpoint import BUILT_IN
from ..text.strings import fold
from ..values import Value
from .database import REVISION, AnyRow, Database
from .design_store import new_id
from .job_kinds import OUTCOME, PARENT_KINDS, SPECS, CachedScore, JobKind, Outcome, RunSpec, Spec
from .sql_tables import attempts, calls, commands, jobs

Status = Literal["queued", "running", "paused", "done", "failed", "cancelled"]
SomeSpec = TypeVar("SomeSpec", bound=Spec)
SomeOutcome = TypeVar("SomeOutcome", bound=Outcome)

ACTIVE = ("queued", "running")
DROPPED = "Stopped before the reply was complete."
_NOT_STOPPED = {"error": "", "pause_cause": None}

_CHANGE = update(jobs).where(jobs.c.id == bindparam("job"))
_ONE = select(jobs).where(jobs.c.id == bindparam("job"))
_COMMANDS = (
    select(commands.c.id, commands.c.command)
    .where(commands.c.job_id == bindparam("job"), commands.c.id > bindparam("after"))
    .order_by(commands.c.id)
)
_CRASH_CLEANUP = (
    _CHANGE.where(jobs.c.held_tokens > 0).values(guessed=jobs.c.guessed + 1),
    update(calls)
    .where(calls.c.job_id == bindparam("job"), calls.c.state == "open")
    .values(state="interrupted", error=DROPPED),
    update(attempts)
    .where(attempts.c.job_id == bindparam("job"), attempts.c.status.in_(("running", "failed")))
    .values(status="paused", error=""),
)


class Superseded(Exception):
    """Another process has claimed the job, or it was deleted."""


class Caps(Value):
    """The most that a job may use in all. Reaching one pauses it."""

    calls: int | None = Field(None, ge=0, le=10**15)
    tokens: int | None = Field(None, ge=0, le=10**15)
    cost: float | None = Field(None, ge=0, allow_inf_nan=False)

    @classmethod
    def given(cls, **caps: float | None) -> Self:
        try:
            return cls.model_validate(caps)
        except ValidationError as error:
            problem = error.errors()[0]
            raise BadInput(f"The cap on {problem['loc'][0]} cannot be {problem['input']}. {problem['msg']}.") from None

    def overridden(self, given: "Caps") -> Self:
        """Returns these caps, overridden by those that are set in `given`."""
        return self.but(**given.model_dump(exclude_none=True))


@dataclass(frozen=True)
class Spent:
    calls: int
    prompt_tokens: int
    completion_tokens: int
    cached_tokens: int
    cost: float | None
    """None unless every reply had a price."""
    guessed: bool
    """The endpoint did not count some call's tokens, so they were estimated, or are missing if its process died."""
    seconds: float
    """Running time, excluding pauses."""

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens


@dataclass(frozen=True)
class Job:
    id: str
    owner: str
    title: str
    design_id: str
    """The design that it works on. A run has an unlisted copy of its own."""
    source_id: str
    """The listed design that a run was started from."""
    origin_id: str
    """The run that this one took steps over from, or is compared with."""
    parent_id: str
    """The parent job, whose caps also apply to this one."""
    part_key: str
    """Identifies this job among its parent's children."""
    spec: Spec
    status: Status
    error: str
    pause_cause: PauseCause | None
    """Set exactly while it is paused."""
    activity: str
    outcome: Outcome | None
    cached_score: CachedScore | None
    epoch: int
    """How often the job was claimed. Only the process with the latest claim may write."""
    endpoint: str
    """The address of the endpoint that it was started or last resumed for."""
    model: str
    caps: Caps
    spent: Spent
    created: float
    updated: float

    def spec_as(self, form: type[SomeSpec]) -> SomeSpec:
        """For a caller that knows the job's kind."""
        assert isinstance(self.spec, form)
        return self.spec

    def outcome_as(self, form: type[SomeOutcome]) -> SomeOutcome:
        """For a caller that knows the job's kind, and that it is done."""
        assert isinstance(self.outcome, form)
        return self.outcome

    @property
    def kind(self) -> JobKind:
        return self.spec.kind

    @property
    def is_active(self) -> bool:
        return self.status in ACTIVE

    @property
    def has_ended(self) -> bool:
        return self.status in ("done", "failed", "cancelled")

    @property
    def spent_so_far(self) -> Spent:
        """`spent`, plus the time since the job was claimed, which is stored only when it stops."""
        elapsed = max(0, time.time() - self.updated) if self.status == "running" else 0
        return replace(self.spent, seconds=self.spent.seconds + elapsed)

    @property
    def is_capped(self) -> bool:
        """Whether one of the job's own caps has paused it, so that raising that cap lets it resume."""
        return self.pause_cause is not None and self.pause_cause.reason is PauseReason.OWN_CAP

    @property
    def uses_built_in_model(self) -> bool:
        return self.endpoint == BUILT_IN

    @property
    def is_recorded(self) -> bool:
        return isinstance(self.spec, RunSpec) and self.spec.is_recorded

    @property
    def is_baseline(self) -> bool:
        """Whether this is a run without a team, such as a single call."""
        return bool(self.baseline)

    @property
    def baseline(self) -> str:
        """The method that did a run's task in place of a team, if one did."""
        return self.spec.method if isinstance(self.spec, RunSpec) else ""


@dataclass(frozen=True)
class Ending:
    """How work on a job came to a stop."""

    status: Status
    error: str = ""
    pause_cause: PauseCause | None = None


class JobStore:
    def __init__(self, database: Database) -> None:
        self._db = database

    def create(self, owner: str, title: str, spec: Spec, **more: object) -> str:
        id_, now = new_id(), time.time()
        defaults = {"status": "queued", "words": fold(title), "outcome": {}, "created": now, "updated": now}
        self._db.insert(jobs, id=id_, owner=owner, kind=spec.kind, title=title, spec=spec, **defaults | more)
        return id_

    def find(self, id_: str) -> Job | None:
        row = self._db.row(_ONE, {"job": id_})
        return _job(row) if row else None

    def where(self, limit: int | None = None, **equal: object) -> list[Job]:
        """Newest first."""
        return self._list([jobs.c[name] == value for name, value in equal.items()], limit, 0)

    def active(self) -> list[Job]:
        return self._list([jobs.c.status.in_(ACTIVE)], None, 0)

    def search(self, owner: str, kind: JobKind, words: str, limit: int | None, offset: int) -> tuple[list[Job], int]:
        """One page of matching jobs, and the total. Child jobs are left out: their parent's table lists them."""
        found = [jobs.c.words.contains(word, autoescape=True) | (jobs.c.id == word) for word in fold(words).split()]
        where = [jobs.c.owner == owner, jobs.c.kind == kind, jobs.c.parent_id.is_(None), *found]
        return self._list(where, limit, offset), self._db.rows(select(func.count()).where(*where))[0][0]

    def derived_runs(self, parent_id: str) -> list[Job]:
        """The runs derived from this job's children, directly or indirectly, newest first."""
        children = select(jobs.c.id).where(jobs.c.parent_id == parent_id).cte(recursive=True)
        family = children.union(select(jobs.c.id).where(jobs.c.origin_id == children.c.id, jobs.c.kind == JobKind.RUN))
        return self._list([jobs.c.id.in_(select(family.c.id)), jobs.c.parent_id.is_(None)], None, 0)

    def last_commands(self, ids: Sequence[str]) -> dict[str, int]:
        """For each of these jobs that has one, the id of its latest command."""
        query = select(commands.c.job_id, func.max(commands.c.id)).where(commands.c.job_id.in_(ids))
        return {row[0]: row[1] for row in self._db.rows(query.group_by(commands.c.job_id))}

    def runs_titled(self, owner: str, title: str) -> list[str]:
        """The ids of the runs with this title, oldest first. Child jobs are left out."""
        chosen = jobs.c.owner == owner, jobs.c.kind == JobKind.RUN, jobs.c.title == title, jobs.c.parent_id.is_(None)
        return [row.id for row in self._db.rows(select(jobs.c.id).where(*chosen).order_by(jobs.c.created))]

    def change(self, id_: str, **values: object) -> None:
        self._db.write(_CHANGE, {"job": id_, **values})

    def set_outcome(self, id_: str, outcome: Outcome | None) -> None:
        self.change(id_, outcome=outcome or {})

    def end(self, id_: str, ending: Ending) -> None:
        self.change(id_, status=ending.status, error=ending.error, pause_cause=ending.pause_cause, activity="")

    def set_caps(self, id_: str, caps: Caps) -> None:
        self.change(id_, max_calls=caps.calls, max_tokens=caps.tokens, max_cost=caps.cost)

    def delete(self, id_: str) -> None:
        self._db.write(delete(jobs).where(jobs.c.id == id_))

    def command(self, id_: str, *given: Command) -> None:
        with self._db.transaction():
            job = self.find(id_)
            for command in given:
                self._db.insert(commands, job_id=id_, command=command, created=time.time())
                if job and job.kind in PARENT_KINDS:
                    self._pass_on(id_, command)

    def commands(self, id_: str, after: int = 0) -> list[tuple[int, Command]]:
        rows = self._db.rows(_COMMANDS, {"job": id_, "after": after})
        return [(row.id, COMMAND.validate_python(row.command)) for row in rows]

    def controls(self, id_: str) -> Controls:
        return Controls().after(command for _, command in self.commands(id_))

    def requeue(self, id_: str, endpoint: str) -> None:
        """Queues a paused or failed job, on the endpoint that the user has now chosen."""
        stopped = jobs.c.id == id_, jobs.c.status.in_(("paused", "failed"))
        with self._db.transaction():
            self._db.write(update(jobs).where(*stopped).values(status="queued", updated=time.time(), **_NOT_STOPPED))
            self.change(id_, endpoint=endpoint)

    def claim(self, id_: str) -> Job | None:
        """Claims an active job for this process alone, and cleans up after a process that died."""
        with self._db.transaction() as connection:
            self._db.require_revision(connection.scalar(REVISION))
            if (job := self.find(id_)) is None or not job.is_active:
                return None
            cleared = {"held_tokens": 0, "held_cost": 0, "seconds": job.spent.seconds + self._unrecorded_seconds(job)}
            for statement in _CRASH_CLEANUP:
                self._db.write(statement, {"job": id_})
            self.change(id_, status="running", epoch=job.epoch + 1, updated=time.time(), **cleared)
            return self.find(id_)

    def require_claim(self, claimed: Job) -> None:
        if (job := self.find(claimed.id)) is None or job.epoch != claimed.epoch:
            raise Superseded

    def release(self, id_: str, ending: Ending, seconds: float, last_applied: int) -> bool:
        """End a claim. False if a command came after `last_applied`: the job then stays active, to act on it."""
        with self._db.transaction():
            job = self.find(id_)
            self.change(id_, activity="", seconds=(job.spent.seconds if job else 0) + seconds, updated=time.time())
            if job is None or not job.is_active:
                return True
            if self.commands(id_, after=last_applied):
                return False
            self.end(id_, ending)
            return True

    def _unrecorded_seconds(self, job: Job) -> float:
        """The running time of a process that died, assumed to last until the end of its last call."""
        if job.status != "running":
            return 0
        with_children = select(jobs.c.id).where((jobs.c.id == job.id) | (jobs.c.parent_id == job.id))
        last = self._db.rows(select(func.max(calls.c.ended)).where(calls.c.job_id.in_(with_children)))[0][0]
        return max(0.0, (last or 0) - job.updated)

    def _pass_on(self, parent_id: str, command: Command) -> None:
        """Forwards a pause or a cancel to the child jobs at once, wherever they run."""
        for child in self._list([jobs.c.parent_id == parent_id, jobs.c.status.in_((*ACTIVE, "paused"))], None, 0):
            if isinstance(command, Pause | Cancel):
                self.command(child.id, command)
            if isinstance(command, Cancel):
                self.end(child.id, Ending("cancelled"))

    def _list(self, where: Sequence[ColumnElement[bool]], limit: int | None, offset: int) -> list[Job]:
        query = select(jobs).where(*where).order_by(jobs.c.created.desc()).limit(limit).offset(offset)
        return [_job(row) for row in self._db.rows(query)]


def _job(row: AnyRow) -> Job:
    cost = row.cost if row.priced and not row.unpriced else None
    counts = row.calls, row.prompt_tokens, row.completion_tokens, row.cached_tokens
    fields: Json = {name: getattr(row, name) or "" for name in ("design_id", "source_id", "origin_id", "parent_id")}
    fields["spec"] = SPECS[row.kind].model_validate(row.spec)
    fields["outcome"] = OUTCOME.validate_python(row.outcome) if row.outcome else None
    fields["pause_cause"] = row.pause_cause and PauseCause.model_validate(row.pause_cause)
    fields["cached_score"] = row.cached_score and CachedScore.model_validate(row.cached_score)
    fields["caps"] = Caps(calls=row.max_calls, tokens=row.max_tokens, cost=row.max_cost)
    is_unsettled = row.held_tokens > 0 and row.status not in ACTIVE
    fields["spent"] = Spent(*counts, cost, row.guessed > 0 or is_unsettled, row.seconds)
    return Job(**fields, **{name: getattr(row, name) for name in Job.__dataclass_fields__.keys() - fields.keys()})
