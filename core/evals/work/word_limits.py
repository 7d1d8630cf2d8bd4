"""Writing a text within limits of length and wording."""

from ...batches.parent_plan import Recipe
from ...text.matching import find_phrases
from ...text.words import count_words
from ..scoring.grades import TaskScore
from .task import TextScoredTask

# What to write, the phrases that may be required, and the words that come to mind first, which may be forbidden.
TOPICS = (
    (
        "a notice that the library is closed for a week",
        ("drop box", "no fines", "front desk"),
        ("books", "sorry", "please"),
    ),
    ("an advert for a bicycle repair shop", ("same day", "fair price", "old town"), ("bike", "ride", "service")),
    ("an invitation to a street party", ("bring a chair", "live music", "at noon"), ("join", "fun", "food")),
    (
        "a note that thanks a retiring teacher",
        ("every morning", "school trip", "red pen"),
        ("students", "wish", "years"),
    ),
    ("a description of a steel water bottle", ("wide mouth", "no leaks", "all day"), ("perfect", "cold", "durable")),
    (
        "a reply to a guest whose room was noisy",
        ("next visit", "top floor", "night staff"),
        ("apologize", "stay", "experience"),
    ),
)
WORDS_OF_LEEWAY = 20


class LimitsTask(TextScoredTask):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        rng = self.rng("limits")
        self.title, phrases, words = self.pick_variant(TOPICS)
        self.required, self.forbidden = rng.sample(phrases, 2), rng.sample(words, 2)
        self.fewest = rng.randrange(50, 101, 10)
        self.most = self.fewest + WORDS_OF_LEEWAY
        self.text = (
            f"Write {self.title}. It must have between {self.fewest} and {self.most} words. "
            f'It must contain "{self.required[0]}" and "{self.required[1]}". '
            f'It must not contain "{self.forbidden[0]}" or "{self.forbidden[1]}". Reply with that text alone.'
        )

    def score(self, result: str) -> TaskScore:
        present, words = find_phrases(result, [*self.required, *self.forbidden]), count_words(result)
        violations = [
            *([] if self.fewest <= words <= self.most else [f"has {words:,} words, not {self.fewest} to {self.most}"]),
            *(f'lacks "{phrase}"' for phrase in self.required if phrase not in present),
            *(f'contains "{word}"' for word in self.forbidden if word in present),
        ]
        return TaskScore(score=0 if violations else 100, note=f"It {', and '.join(violations) or 'meets every limit'}.")
