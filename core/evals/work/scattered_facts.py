"""The task of gathering facts that are spread over many files, among distractors."""

import re
from dataclasses import dataclass
from functools import cached_property
from random import Random

from ...batches.parent_plan import Recipe
from ...text.tokens import BYTES_PER_TOKEN
from ..scoring.grades import TaskScore
from .task import TextScoredTask

FILES, MAX_FILES = 6, 60
CHARACTERS = 21_600
"""The total at size 1, which overflows a context of 4,096 tokens."""
LETTERS = "CDFGHJKLPRTVWXZ"
# Any two letters match before a hyphen. Without one only `LETTERS` do, so that "in 2026" is not a reference.
REFERENCE = re.compile(rf"(?<![A-Z\d])([{LETTERS}]{{2}}|[A-Z]{{2}}(?=\\?[-‐-―]))\\?\W?(\d{{4}})(?![A-Z\d])")


@dataclass(frozen=True)
class Topic:
    files: str
    wanted: str
    subjects: tuple[str, ...]
    open: tuple[str, ...]
    closed: tuple[str, ...]


TOPICS = (
    Topic(
        "site",
        "fault that has not been repaired",
        ("the lift", "the boiler", "the loading door", "the alarm", "the roof drain", "the cold store"),
        (
            "Fault {reference}, in {subject}, is still waiting for an engineer.",
            "Two attempts on {subject} ({reference}) have failed, and it stays out of use.",
            "We logged {subject} as {reference}; the part that it needs has not come.",
        ),
        (
            "Fault {reference}, in {subject}, was put right on the same day.",
            "After a long wait for an engineer, {subject} ({reference}) works again.",
            "We logged {subject} as {reference}; the part came and has been fitted.",
        ),
    ),
    Topic(
        "branch",
        "invoice that has not been paid",
        ("the printing", "the catering", "the window cleaning", "the van hire", "the training day", "the new shelves"),
        (
            "Invoice {reference}, for {subject}, is overdue.",
            "We dispute the bill for {subject} ({reference}), and are holding the money back.",
            "The transfer for {subject} bounced, so {reference} is still owed.",
        ),
        (
            "Invoice {reference}, for {subject}, was settled early.",
            "We disputed the bill for {subject} ({reference}), but have since sent the money.",
            "The second transfer for {subject} went through, which clears {reference}.",
        ),
    ),
    Topic(
        "depot",
        "delivery that has not arrived",
        ("the timber", "the paint", "the uniforms", "the spare tyres", "the pallets", "the cable"),
        (
            "Delivery {reference}, of {subject}, is stuck at customs.",
            "The carrier has lost track of {subject} ({reference}), and is searching.",
            "We were promised {subject} under {reference}, and are waiting to this day.",
        ),
        (
            "Delivery {reference}, of {subject}, was unloaded on time.",
            "The carrier lost track of {subject} ({reference}), but brought it all a week later.",
            "We were promised {subject} under {reference}, and have signed for it.",
        ),
    ),
)
WHO = ("The morning shift", "The office", "Our newest colleague", "The weekend crew", "The manager", "A visiting group")
DID = ("went over", "asked about", "gave an hour to", "wrote a note on", "had no remarks on", "agreed to keep")
WHAT = ("the holiday rota", "the parking rules", "the notice board", "the tea fund", "the opening hours", "the garden")
WHEN = ("early in the month", "before the staff meeting", "on a quiet afternoon", "as in every quarter", "over lunch")


class DocumentsTask(TextScoredTask):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        self._topic = topic = self.pick_variant(TOPICS)
        self._count = min(FILES * recipe.size, MAX_FILES)
        self.reading_tokens = CHARACTERS * recipe.size // BYTES_PER_TOKEN
        self.title = f"each {topic.wanted}"
        self.text = (
            f"The {self._count} attached files are this month's {topic.files} reports. From all of them, "
            f"list the reference of each {topic.wanted}. Mention no other reference."
        )

    def files(self) -> dict[str, str]:
        rng, length = self.rng("filler"), CHARACTERS * self.recipe.size // self._count
        return {
            f"{self._topic.files}-{number:02}.txt": _report(rng, list(facts.values()), length)
            for number, facts in enumerate(self._facts[0], 1)
        }

    def score(self, result: str) -> TaskScore:
        listed, wanted = {"-".join(found) for found in REFERENCE.findall(result.upper())}, self.wanted
        found, wrong = len(listed & wanted), len(listed - wanted)
        note = f"Found {found} of {len(wanted)}, and gave {wrong} that should not be there."
        return TaskScore(score=100 * max(0, found - wrong) / len(wanted), note=note)

    @property
    def wanted(self) -> set[str]:
        return self._facts[1]

    @cached_property
    def _facts(self) -> tuple[list[dict[str, str]], set[str]]:
        """Each file's sentences by reference, and the wanted references. Half are wanted, so listing all scores 0."""
        rng, topic = self.rng("facts"), self._topic
        numbers = rng.sample(range(1000, 10_000), 2 * self._count)
        references = [f"{''.join(rng.sample(LETTERS, 2))}-{number}" for number in numbers]
        wanted = set(rng.sample(references, self._count))
        return [
            {
                reference: rng.choice(topic.open if reference in wanted else topic.closed).format(
                    reference=reference, subject=subject
                )
                for reference, subject in zip(pair, rng.sample(topic.subjects, 2), strict=True)
            }
            for pair in zip(references[::2], references[1::2], strict=True)
        ], wanted


def _report(rng: Random, facts: list[str], characters: int) -> str:
    sentences, length = list(facts), sum(map(len, facts))
    while length < characters:
        sentences.append(" ".join(rng.choice(words) for words in (WHO, DID, WHAT, WHEN)) + ".")
        length += len(sentences[-1]) + 1
    rng.shuffle(sentences)
    return "\n\n".join(" ".join(sentences[start : start + 6]) for start in range(0, len(sentences), 6)) + "\n"
