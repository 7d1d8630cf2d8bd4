"""The search for a better team, by GEPA (Agrawal et al., 2025).

The library runs to completion in one call, but a job must pause and resume. So the search is replayed from the start
against a cache of results, and stops at the first run or suggestion that is missing.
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
MINIBATCH_SIZE = 3
"""A suggestion is based on this many cases, and runs on the rest only if it does better on these."""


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
    """The earlier suggestions for this parent."""

    @property
    def key(self) -> str:
        return f"{self.number} suggest {fingerprint(self.parent.name, self.cases)}"


@dataclass
class SearchCache:
    scores: dict[tuple[str, int], float] = field(default_factory=dict)
    """By the candidate's name and the case's number."""
    suggestions: dict[str, Suggestion | None] = field(default_factory=dict)
    """None where the model gave no usable suggestion."""


@dataclass(frozen=True)
class SearchState:
    lineage: Sequence[Candidate]
    """The candidates from the original team to the best so far."""
    is_perfect: bool
    needed: RunsNeeded | SuggestionNeeded | None
    """None once the search has ended."""


def search(team: Texts, cases: Sequence[int], tries: int, cache: SearchCache) -> SearchState:
    replay = _Replay(team, tries, cache)
    with suppress(_CacheMiss):
        optimize(
            dict(team),
            list(cases),
            adapter=cast("GEPAAdapter[int, int, int]", replay),
            module_selector="all",  # the model picks the text, so no try is wasted on an irrelevant one
            reflection_minibatch_size=MINIBATCH_SIZE,
            perfect_score=PERFECT,
            stop_callbacks=replay.should_stop,
            logger=replay,
        )
    return SearchState(replay.lineage, replay.is_perfect, replay.needed)


class _CacheMiss(BaseException):
    """Not an `Exception`, which the library would catch and ignore."""


class _Replay:
    """The GEPA adapter, which answers from the cache."""

    def __init__(self, team: Texts, tries: int, cache: SearchCache) -> None:
        self.lineage = [Candidate()]
        self.is_perfect = False
        self.needed: RunsNeeded | SuggestionNeeded | None = None
        self._team, self._tries, self._cache = team, tries, cache
        self._suggested: list[tuple[Candidate, Suggestion | None]] = []
        self._origins: dict[str, tuple[Candidate, str]] = {}

    def evaluate(
        self, batch: list[int], candidate: dict[str, str], capture_traces: bool = False
    ) -> EvaluationBatch[int, int]:
        one = self._candidate(candidate)
        if unknown := [case for case in dict.fromkeys(batch) if (one.name, case) not in self._cache.scores]:
            self.needed = RunsNeeded(one, self._origins[one.name][0] if one.changed else None, unknown)
            raise _CacheMiss
        return EvaluationBatch(batch, [self._cache.scores[one.name, case] for case in batch], batch)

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
        earlier = [made for source, made in self._suggested if made and source.name == parent.name]
        wanted = SuggestionNeeded(len(self._suggested) + 1, parent, cases, earlier)
        if wanted.key not in self._cache.suggestions:
            self.needed = wanted
            raise _CacheMiss
        self._suggested.append((parent, suggestion := self._cache.suggestions[wanted.key]))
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
        return self.is_perfect or len(self._suggested) >= self._tries

    def log(self, message: str) -> None:
        """Silences the library's log."""

    def _candidate(self, texts: Texts) -> Candidate:
        one = Candidate(changed={name: text for name, text in texts.items() if text != self._team[name]})
        return one.but(problem=self._origins[one.name][1]) if one.changed and one.name in self._origins else one
