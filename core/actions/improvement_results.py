"""What an improvement has to show so far, and no more than its figures bear out."""

from dataclasses import asdict, dataclass

from ..design.model import Design
from ..drafting.findings import TriedChange
from ..evals.scores import Row, Score, mean_score
from ..improvement import EndedSearch, Suggestion
from ..llm.messages import Json
from ..store.jobs import Job
from ..store.specs import ImprovementSpec
from ..text import count, one_line
from .exports import summary
from .notices import pause_notice

ENDINGS = {
    "tries": "",
    "perfect": "It ended once every one of those cases was right.",
    "cap": "It ended early, to keep within the cap. To search further, start another with a higher one.",
}


@dataclass(frozen=True)
class Improvement:
    job: Job
    team: Design
    """With the changes that are proposed, if any are."""
    team_id: str
    """The design in the Library that gets the findings. Empty for a team file."""
    searched: int
    tried: list[Job]
    """The jobs that made suggestions, in order."""
    search: EndedSearch | None
    before: list[Row]
    after: list[Row]
    """Both are of the cases that are held out. There are none after, unless the search found a better team."""
    findings: list[TriedChange]

    @property
    def score_before(self) -> Score | None:
        return _score(self.before, self.before)

    @property
    def score_of_best(self) -> Score | None:
        return _score(self.after, self.before)

    @property
    def suggestions(self) -> list[Suggestion | str]:
        """In place of one that the model failed to make, the reason."""
        ended = [job for job in self.tried if job.has_ended]
        return [job.outcome if isinstance(job.outcome, Suggestion) else job.error or "It was stopped." for job in ended]

    @property
    def stage(self) -> str:
        """While it is not done."""
        rows = self.after if self.search else self.before
        if self.search or not self.score_before:
            whose = "the best team that was found" if self.search else "the team as it is"
            return f"Scoring {whose}: {sum(row.has_ended for row in rows)} of {count(len(rows), 'case')}"
        tries = self.job.spec_as(ImprovementSpec).tries
        return (
            f"Trying change {len(self.tried)} of at most {tries}" if self.tried else "Looking for cases that fall short"
        )

    @property
    def verdict(self) -> str:
        """Once it is done."""
        if not (failed := [row for row in (*self.before, *self.after) if row.status == "failed"]):
            return self._comparison
        runs = f"{len(failed):,} of the {count(len(self.before) + len(self.after), 'run')} on those cases"
        return f"{self._comparison} A run that fails scores 0, and {runs} did. {one_line(failed[0].note, 300)}"

    @property
    def _changes_tried(self) -> int:
        return sum(isinstance(one, Suggestion) for one in self.suggestions)

    @property
    def _comparison(self) -> str:
        before, best = self.score_before, self.score_of_best
        assert before
        unseen = f"the {count(before.n, 'case')} that the search never saw"
        if not best:
            why = "No change helped" if self._changes_tried else "No change was tried"
            return f"{why}, so nothing is proposed. The team scores {before.score:.0f}% on {unseen}."
        scores = f"On {unseen}, the team scores {before.score:.0f}% as it was, and {best.score:.0f}% with the changes."
        if not self.findings:
            return f"{scores} That is no gain, so nothing is proposed."
        if (interval := best.change_interval) and interval[0] <= 0:
            return f"{scores} With so few cases, that gain may be chance."
        return scores

    @property
    def about_search(self) -> str:
        tried = f"The search tried {count(self._changes_tried, 'change')}, on {count(self.searched, 'other case')}."
        failed = len(self.suggestions) - self._changes_tried
        unusable = f"The model gave no usable one {count(failed, 'time')}." * bool(failed)
        return " ".join(filter(None, [tried, unusable, ENDINGS[self.search.ended_by] if self.search else ""]))

    def report(self) -> Json:
        """The form that docs/improving.md promises."""
        before, best, is_done = self.score_before, self.score_of_best, self.job.status == "done"
        after = (best if self.findings else before) if is_done else None
        return summary(self.job) | {
            "error": self.job.error or None,
            "notice": self.verdict if is_done else pause_notice(self.job) or None,
            "before": before and before.score,
            "after": after and after.score,
            "change_interval": after and after.change_interval,
            "changes": [_change(finding) for finding in self.findings],
            "tries": len(self.tried),
            "ended_by": self.search and self.search.ended_by,
            "held_out": {"before": list(map(asdict, self.before)), "after": list(map(asdict, self.after))},
        }


def _score(rows: list[Row], reference: list[Row]) -> Score | None:
    is_whole = rows and all(row.score is not None for row in (*rows, *reference))
    return mean_score("", "", rows, reference) if is_whole else None


def _change(finding: TriedChange) -> Json:
    evidence = finding.evidence
    return {
        "problem": finding.problem,
        "evidence": evidence.summary,
        "edits": [change.model_dump(include={"summary", "field", "before", "after"}) for change in evidence.changes],
        "cases": [case.model_dump() for case in evidence.moved],
    }
