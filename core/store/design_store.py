"""Designs as chains of versions, with their findings."""

import re
import secrets
import time
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from sqlalchemy import bindparam, delete, func, select, update

from ..design.merge import Pin
from ..design.model import Agent, Design
from ..design.renames import renamed
from ..design.repairs import Repair
from ..drafting.findings import Finding, TriedChange, is_same, without_repeats
from ..drafting.stages import Review
from ..text.figures import unsupported_figures
from ..text.strings import fold, one_line
from .blobs import require_stored
from .database import Database
from .sql_tables import designs, findings, repairs, reviews, saved_agents, versions

DesignKind = Literal["design", "team", "run"]
"""Each run has a design of its own, which the Library does not list. Its versions are the run's changes of plan."""
Author = Literal["You", "Planner", "Action Observer"]

SEARCHED_CHARACTERS = 2000

_ONE = select(designs).where(designs.c.id == bindparam("design"))
_CHANGE = update(designs).where(designs.c.id == bindparam("design"))
_VERSION = select(versions).where(
    versions.c.design_id == bindparam("design"), versions.c.number == bindparam("version")
)


@dataclass(frozen=True)
class DesignRow:
    id: str
    owner: str
    kind: DesignKind
    title: str
    words: str
    head: int
    based_on: str | None
    """The run whose finished steps the next run of this design may reuse."""
    updated: float


@dataclass(frozen=True)
class VersionInfo:
    number: int
    author: Author
    note: str
    created: float


@dataclass(frozen=True)
class Version:
    number: int
    design: Design
    pins: frozenset[Pin]
    """The fields that the user has edited so far, which no revision may change."""
    undo_to: int | None
    author: Author
    note: str


def new_id() -> str:
    return secrets.token_hex(6)


def search_words(title: str, task: str) -> str:
    return fold(f"{title} {task[:SEARCHED_CHARACTERS]}")


def title_of(task: str) -> str:
    line = one_line(task.replace("\0", ""), 70)
    return re.sub(r",? \S{0,20}…$", "…", line) or "Untitled design"


def _is_default_title(title: str, task: str) -> bool:
    return title == title_of(task) or (title.endswith("…") and one_line(task).startswith(title[:-1]))


def _with_drafted_figures(design: Design, before: Design, author: Author) -> Design:
    drafted = {*before.drafted_figures, *design.drafted_figures}
    if author == "You" and not drafted:
        return design
    rows = design.row_texts()
    drafted |= set() if author == "You" else set(unsupported_figures(rows, [design.task, before.row_texts()]))
    return design.but(drafted_figures=sorted(figure for figure in drafted if figure in rows))


class DesignStore:
    def __init__(self, database: Database) -> None:
        self._db = database
        self.version = lru_cache(maxsize=64)(self._load)

    def create(
        self, owner: str, kind: DesignKind, title: str, design: Design, note: str, based_on: str | None = None
    ) -> str:
        id_ = new_id()
        with self._db.transaction():
            values = {"owner": owner, "kind": kind, "title": title, "based_on": based_on}
            self._db.insert(designs, id=id_, words="", head=0, updated=0, **values)
            self.append(id_, design, "You", note, ())
        return id_

    def find(self, id_: str) -> DesignRow | None:
        row = self._db.row(_ONE, {"design": id_})
        return DesignRow(*row) if row else None

    def head(self, id_: str) -> Version:
        row = self.find(id_)
        assert row
        return self.version(id_, row.head)

    def append(
        self, id_: str, design: Design, author: Author, note: str, pins: Collection[Pin], undoing: Version | None = None
    ) -> int:
        with self._db.transaction():
            row, now = self.find(id_), time.time()
            assert row
            title, number = row.title, row.head + 1
            before = self.version(id_, row.head).design if row.head else Design()
            require_stored(self._db, set(design.attachments) - set(before.attachments))
            design = _with_drafted_figures(design, before, author)
            if row.head and row.kind == "design" and _is_default_title(title, before.task):
                title = title_of(design.task)  # the title follows the task until the user sets one
            values = {"author": author, "note": note, "design": design, "pins": sorted(pins)}
            undo_to = undoing.undo_to if undoing else row.head or None
            self._db.insert(versions, design_id=id_, number=number, undo_to=undo_to, created=now, **values)
            self.change(id_, head=number, title=title, words=search_words(title, design.task), updated=now)
            if row.head:
                self._retarget_findings(id_, before, design, author)
        return number

    def change(self, id_: str, **values: object) -> None:
        self._db.write(_CHANGE, {"design": id_, **values})

    def delete(self, id_: str) -> None:
        self._db.write(delete(designs).where(designs.c.id == id_))

    def history(self, id_: str) -> list[VersionInfo]:
        columns = versions.c.number, versions.c.author, versions.c.note, versions.c.created
        query = select(*columns).where(versions.c.design_id == id_).order_by(versions.c.number.desc())
        return [VersionInfo(*row) for row in self._db.rows(query)]

    def count_by(self, id_: str, author: Author) -> int:
        return int(
            self._db.rows(select(func.count()).where(versions.c.design_id == id_, versions.c.author == author))[0][0]
        )

    def search(self, owner: str, kind: DesignKind, words: str, limit: int, offset: int) -> tuple[list[DesignRow], int]:
        """One page, newest first, and how many there are in all."""
        found = [designs.c.words.contains(word, autoescape=True) for word in fold(words).split()]
        where = designs.c.owner == owner, designs.c.kind == kind, *found
        page = select(designs).where(*where).order_by(designs.c.updated.desc()).limit(limit).offset(offset)
        return [DesignRow(*row) for row in self._db.rows(page)], self._db.rows(select(func.count()).where(*where))[0][0]

    def findings(self, id_: str) -> list[Finding]:
        rows = self._db.rows(select(findings).where(findings.c.design_id == id_).order_by(findings.c.id))
        return [
            (TriedChange if "evidence" in row.finding else Finding).model_validate(row.finding | {"id": row.id})
            for row in rows
        ]

    def repairs(self, id_: str, *, only_new: bool = False) -> list[Repair]:
        """The automatic repairs to the Planner's plans. A repair is new until the user changes or runs the design."""
        chosen = [repairs.c.design_id == id_, *([~repairs.c.acknowledged] if only_new else [])]
        return [Repair(**row.repair) for row in self._db.rows(select(repairs).where(*chosen).order_by(repairs.c.id))]

    def add_repair(self, id_: str, repair: Repair) -> None:
        self._db.insert(repairs, design_id=id_, repair=repair)

    def acknowledge_repairs(self, id_: str) -> None:
        if self.repairs(id_, only_new=True):
            self._db.write(update(repairs).where(repairs.c.design_id == id_).values(acknowledged=True))

    def reviewed(self, id_: str) -> list[int]:
        """The version that each round of review saw."""
        query = select(reviews.c.version).where(reviews.c.design_id == id_).order_by(reviews.c.round)
        return [row.version for row in self._db.rows(query)]

    def add_review(self, id_: str, version: int, review: Review) -> None:
        with self._db.transaction():
            round_, earlier = len(self.reviewed(id_)) + 1, self.findings(id_)
            self._db.insert(reviews, design_id=id_, round=round_, version=version)
            for finding in earlier:
                if finding.state == "open" and finding.observer in review.observers:
                    self.save_finding(id_, finding.but(state="lapsed"))
            design, unapplied = self.version(id_, version).design, [one for one in earlier if one.state == "unapplied"]
            # The user may have overridden a finding while this review was under way.
            for finding in without_repeats(review.findings, earlier, design):
                if not any(is_same(finding, other) for other in unapplied):
                    self.save_finding(id_, finding.but(round=round_))

    def save_finding(self, id_: str, finding: Finding) -> None:
        """A pending finding whose row is gone lapses, or the Planner would bring the row back to fix it."""
        head = self.head(id_)
        if finding.is_pending and not finding.has_row_in(head.design):
            finding = finding.but(state="lapsed")
        body = finding.recorded_at(head.number).model_dump(exclude={"id"})
        if finding.id:
            mine = findings.c.id == finding.id, findings.c.design_id == id_
            self._db.write(update(findings).where(*mine).values(finding=body))
        else:
            self._db.insert(findings, design_id=id_, finding=body)

    def saved_agents(self, owner: str) -> list[Agent]:
        query = select(saved_agents.c.agent).where(saved_agents.c.owner == owner).order_by(saved_agents.c.name)
        return [Agent.model_validate(row.agent) for row in self._db.rows(query)]

    def save_agent(self, owner: str, agent: Agent) -> None:
        self._db.upsert(saved_agents, ["agent"], owner=owner, name=fold(agent.name), agent=agent)

    def delete_agent(self, owner: str, name: str) -> None:
        self._db.write(delete(saved_agents).where(saved_agents.c.owner == owner, saved_agents.c.name == fold(name)))

    def _retarget_findings(self, id_: str, old: Design, new: Design, author: Author) -> None:
        """Moves findings to a row's new id when the user renames it. Those of a deleted row lapse."""
        orphaned = [one for one in self.findings(id_) if one.has_row_in(old) and not one.has_row_in(new)]
        ids = renamed(old, new) if orphaned and author == "You" else {}
        for finding in orphaned:
            self.save_finding(id_, finding.but(target=ids.get(finding.target, finding.target)))

    def _load(self, id_: str, number: int) -> Version:
        row = self._db.rows(_VERSION, {"design": id_, "version": number})[0]
        pins = frozenset((target, field) for target, field in row.pins)
        return Version(number, Design.model_validate(row.design), pins, row.undo_to, row.author, row.note)
