"""The search for a better team, by GEPA (Agrawal et al., 2025).

The library runs to its end in one call, and a job has to stop and go on. So the search is a function of what is known:
it is replayed from its start, and stops at the first run or suggestion that it does not find.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, cast

from gepa.api import optimize
from gepa.core.adapter import EvaluationBatch, GEPAAdapter
from gepa.core.result import GEPAResult

from ...values import fingerprint
from .candidates import Candidate, Suggestion, Texts

PERFECT = 100
CASES_AT_A_TIME = 3
"""A suggestion is made from so many, and runs on the others only if it does better on these."""


@dataclass(frozen=True)
class RunsNeeded:
    candidate: Candidate
    parent: Candidate | None
    cases: Sequence[int]


@dataclass(frozen=True)
class SuggestionNeeded:
    number: int
    parent: Candidate
    cases: Sequence[int]
    rejected: Sequence[Suggestion]
    """The earlier ones for this parent."""

    @property
    def key(self) -> str:
        return f"{self.number} suggest {fingerprint(self.parent.name, self.cases)}"


@dataclass
class Known:
    scores: dict[tuple[str, int], float] = field(default_factory=dict)
    """By the candidate's name and the case's number."""
    suggestions: dict[str, Suggestion | None] = field(default_factory=dict)
    """None where the model gave none that could be used."""


@dataclass(frozen=True)
class Standing:
    lineage: Sequence[Candidate]
    """From the team as it was to the best so far."""
    is_perfect: bool
    needed: RunsNeeded | SuggestionNeeded | None
    """None once the search has ended."""


def search(team: Texts, cases: Sequence[int], tries: int, known: Known) -> Standing:
    replay = _Replay(team, tries, known)
    with suppress(_NotKnown):
        optimize(
            dict(team),
            list(cases),
            adapter=cast("GEPAAdapter[int, int, int]", replay),
            module_selector="all",  # the model chooses among them, which spends no try on a text that is not at fault
            reflection_minibatch_size=CASES_AT_A_TIME,
            perfect_score=PERFECT,
            stop_callbacks=replay.should_stop,
            logger=replay,
        )
    return Standing(replay.lineage, replay.is_perfect, replay.needed)


class _NotKnown(BaseException):
    """No `Exception`, because the library would catch that and go on."""


class _Replay:
    """The library's adapter."""

    def __init__(self, team: Texts, tries: int, known: Known) -> None:
        self.lineage = [Candidate()]
        self.is_perfect = False
        self.needed: RunsNeeded | SuggestionNeeded | None = None
        self._team, self._tries, self._known = team, tries, known
        self._made: list[tuple[Candidate, Suggestion | None]] = []
        self._origins: dict[str, tuple[Candidate, str]] = {}

    def evaluate(
        self, batch: list[int], candidate: dict[str, str], capture_traces: bool = False
    ) -> EvaluationBatch[int, int]:
        one = self._candidate(candidate)
        if unknown := [case for case in dict.fromkeys(batch) if (one.name, case) not in self._known.scores]:
            self.needed = RunsNeeded(one, self._origins[one.name][0] if one.changed else None, unknown)
            raise _NotKnown
        return EvaluationBatch(batch, [self._known.scores[one.name, case] for case in batch], batch)

    def make_reflective_dataset(
        self, candidate: dict[str, str], eval_batch: EvaluationBatch[int, int], components_to_update: list[str]
    ) -> Mapping[str, Sequence[Mapping[str, Any]]]:
        return {"cases": [{"number": case} for case in dict.fromkeys(eval_batch.outputs)]}

    def propose_new_texts(
        self,
        candidate: dict[str, str],
        reflective_dataset: Mapping[str, Sequence[Mapping[str, Any]]],
        components_to_update: list[str],
    ) -> dict[str, str]:
        parent, cases = self._candidate(candidate), [case["number"] for case in reflective_dataset["cases"]]
        earlier = [made for of, made in self._made if made and of.name == parent.name]
        if (wanted := SuggestionNeeded(len(self._made) + 1, parent, cases, earlier)).key not in self._known.suggestions:
            self.needed = wanted
            raise _NotKnown
        self._made.append((parent, suggestion := self._known.suggestions[wanted.key]))
        if suggestion is None:
            return {}
        change = {suggestion.name: suggestion.text}
        self._origins.setdefault(self._candidate(candidate | change).name, (parent, suggestion.problem))
        return change

    def should_stop(self, gepa_state: Any) -> bool:
        result: GEPAResult[int, int] = GEPAResult.from_state(gepa_state)
        at: int | None = result.best_idx
        self.lineage = []
        while at is not None:
            self.lineage.insert(0, self._candidate(result.candidates[at]))
            at = result.parents[at][0]
        self.is_perfect = result.val_aggregate_scores[result.best_idx] >= PERFECT
        return self.is_perfect or len(self._made) >= self._tries

    def log(self, message: str) -> None:
        """The library would print it."""

    def _candidate(self, texts: Texts) -> Candidate:
        one = Candidate(changed={name: text for name, text in texts.items() if text != self._team[name]})
        return one.but(problem=self._origins[one.name][1]) if one.changed and one.name in self._origins else one
