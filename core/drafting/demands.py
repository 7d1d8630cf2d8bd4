"""A task's requirements as a form, with a list for each kind.

Asked for one list, a small model gives most entries the first kind, so that "3 sentences" becomes a limit on words.
"""

from typing import Literal

from pydantic import Field

from ..design.fields import Names
from ..design.requirements import QUOTED, Requirement, RequirementKind, sentence_with_number
from ..design.revision import ReplyModel
from ..llm.messages import Json
from ..text.quotes import find_quote

BOUNDS: dict[str, RequirementKind] = {"at most": "max_words", "at least": "min_words", "about": "about_words"}
LIMITS: dict[str, Json | None] = {
    f"demands.{name}": {"maxItems": most}
    for name, most in {"must_not_use": 6, "must_use": 6, "length": 2, "files": 3, "other": 4}.items()
}


class Ban(ReplyModel):
    quote: str = Field(description="words of the task that forbid it")
    text: str = Field(description="word or mark")


class Length(ReplyModel):
    quote: str = Field(description="words of the task")
    unit: Literal["words", "sentences", "paragraphs", "lines", "items", "other"]
    bound: Literal["at most", "at least", "about"]


class Demands(ReplyModel):
    must_not_use: list[Ban] = Field([])
    must_use: Names = Field([], description="keyword")
    length: list[Length] = Field([])
    files: Names = Field([], description="file name")
    other: Names = Field([], description="words of the task")

    def requirements(self, task: str, examples: str) -> list[Requirement]:
        """Without those that it copied from the prompt's `examples`, which are not worth a note to the user."""

        def is_own(quote: str) -> bool:
            return bool(find_quote(quote, task)) or f'"{quote}"' not in examples.replace('\\"', '"')

        listed = [
            *(_of_ban(one, task) for one in self.must_not_use),
            *(Requirement(quote=phrase, kind="contains", value=phrase) for phrase in self.must_use),
            *(_of_length(one, task) for one in self.length if is_own(one.quote)),
            *(Requirement(quote=name, kind="file", value=name) for name in self.files),
            *(Requirement(quote=quote, kind="other") for quote in self.other if not _opens(task, quote)),
        ]
        return [one for one in listed if is_own(one.quote)]


def _of_ban(ban: Ban, task: str) -> Requirement:
    """A word that the task uses again is its subject, unless the ban has it in quotation marks."""
    first = any(map(str.isalnum, ban.text)) and find_quote(ban.text, task)
    if first and find_quote(ban.text, task[first[1] :]) and ban.text not in QUOTED.findall(ban.quote):
        return Requirement(quote=ban.quote, kind="other")
    return Requirement(quote=ban.quote, kind="excludes", value=ban.text)


def _of_length(length: Length, task: str) -> Requirement:
    """Code counts only words. A quote that was reworded or translated is found by its number."""
    quote = sentence_with_number(length.quote, task)
    if length.unit == "words":
        return Requirement(quote=quote, kind=BOUNDS[length.bound], value=length.quote)
    return Requirement(quote=quote, kind="other")


def _opens(task: str, quote: str) -> bool:
    """The task's opening says what the work is, and every verdict judges that."""
    span = find_quote(quote, task)
    return bool(span and not any(map(str.isalpha, task[: span[0]])))
