"""Scoring a result by what it mentions."""

from collections.abc import Sequence

from ..batches.parent_plan import Case
from ..matching import as_read, is_in
from ..scoring import TaskScore
from ..text import one_line

# Where the story starts, for the methods that think aloud before it.
MARKERS = {"cot": "Story:", "spp": "Final answer:", "spp-profile": "Final answer:"}


def story_of(reply: str, method: str) -> str | None:
    """The part that is scored, by the rule of the published figures. None if the method's marker is missing."""
    if not (marker := MARKERS.get(method)):
        return reply
    return next((reply.split(form)[1] for form in (marker, marker.lower()) if form in reply), None)


def answered(reply: str, method: str, answers: Sequence[Sequence[str]]) -> list[bool]:
    story = story_of(reply, method)
    text = (reply if story is None else story).lower()
    return [any(alias.lower() in text for alias in aliases) for aliases in answers]


def score_story(case: Case, method: str, reply: str) -> TaskScore:
    scored = _scored(case, answered(reply, method, case.expected))
    if story_of(reply, method) is None:
        return scored.but(note=f"{scored.note} The reply has no '{MARKERS[method]}', so all of it was scored.")
    return scored


def score_words(case: Case, result: str) -> TaskScore:
    text = as_read(result)
    return _scored(case, [any(is_in(word, text) for word in words) for words in case.expected])


def _scored(case: Case, found: list[bool]) -> TaskScore:
    missing = "; ".join(_plainest(spellings) for spellings, hit in zip(case.expected, found, strict=True) if not hit)
    note = f"{sum(found)} of {len(found)}." + (f" Missing: {one_line(missing, 300)}." if missing else "")
    return TaskScore(score=100 * sum(found) / len(found), note=note)


def _plainest(spellings: Sequence[str]) -> str:
    """The one that most others contain. A trivia answer's first alias is often a stray, such as 'Cancer pathology'."""
    return max(spellings, key=lambda one: sum(one.lower() in other.lower() for other in spellings))
