"""A step's checks: requirements on its output that code verifies, without a model."""

import re
from collections.abc import Collection, Iterator
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_serializer, model_validator

from ..errors import BadInput
from ..text.strings import count, fold, one_line, suggest
from ..values import Value
from .fields import as_list, field_name
from .files import notation

MAX_ENTRIES = 100
PAGED = (".pdf", ".docx", ".odt", ".rtf", ".pptx", ".xlsx", ".ods")
"""The kinds of file that have pages or slides."""
OUTSIDE_THE_FOLDER = re.compile(r"^([/\\~]|\w:)|(^|[/\\])\.\.($|[/\\])")

Texts = Annotated[
    tuple[str, ...],
    BeforeValidator(as_list),
    AfterValidator(lambda texts: tuple(dict.fromkeys(filter(None, map(str.strip, texts))))),
]


def _statements(given: Any) -> Any:
    entries = given.splitlines() if isinstance(given, str) else as_list(given)
    if isinstance(entries, list | tuple) and len(entries) > MAX_ENTRIES:
        raise ValueError(f"there are {len(entries):,} criteria, and the limit is {MAX_ENTRIES}")
    return entries


Criteria = Annotated[
    tuple[str, ...],
    BeforeValidator(_statements),
    AfterValidator(lambda texts: tuple(dict.fromkeys(filter(None, (" ".join(text.split()) for text in texts))))),
]
Words = Annotated[Annotated[int, Field(ge=0)] | None, BeforeValidator(lambda given: None if given == "" else given)]


class Checks(Value):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    files: Texts = Field((), title="Files that must exist", description="file that the step must save")
    contains: Texts = Field((), title="Must contain", description="phrase that the task requires word for word")
    excludes: Texts = Field((), title="Must not contain", description="phrase that the task forbids")
    min_words: Words = Field(None, title="Fewest words", description="number or null")
    max_words: Words = Field(None, title="Most words", description="number or null")
    max_pages: Words = Field(None, title="Most pages", description="pages or slides of the saved file, or null")
    tests: Texts = Field((), title="Tests that must pass", description="pytest file that must pass")

    @model_validator(mode="before")
    @classmethod
    def _parse(cls, given: Any) -> Any:
        """Normalise the input, which may be a cell's text such as `{max_words: 200, contains: [Price]}`."""
        if isinstance(given, str):
            try:
                given = notation.parse(f"# a cell\n{given}") or {}  # after a comment, braces are read as YAML too
            except BadInput as error:
                raise ValueError(str(error).rstrip(".")) from None
        if not isinstance(given, dict | cls):
            raise ValueError("it should be written as {max_words: 200, contains: [Price]}")
        named = {field_name(name): value for name, value in dict(given).items() if value is not None}
        for name, value in named.items():
            if name not in cls.model_fields:
                raise ValueError(f"there is no check '{one_line(name)}'. {suggest(name, cls.model_fields).rstrip('.')}")
            if isinstance(value, list | tuple) and len(value) > MAX_ENTRIES:
                raise ValueError(f"'{name}' has {len(value):,} entries, and the limit is {MAX_ENTRIES}")
        return named

    @model_serializer
    def chosen(self) -> dict[str, Any]:
        used = {name: value for name, value in self if value not in (None, ())}
        return {name: list(value) if isinstance(value, tuple) else value for name, value in used.items()}

    @classmethod
    def is_number(cls, name: str) -> bool:
        """Any other check is a list of texts."""
        return cls.model_fields[name].default is None

    def describe(self) -> dict[str, str]:
        """A description of each check that is set, by name. Agents and users see the same text."""
        contains, excludes = (", ".join(f'"{text}"' for text in texts) for texts in (self.contains, self.excludes))
        words = {
            "files": f"saves {', '.join(self.files)}",
            "contains": f"contains {contains}",
            "excludes": f"does not contain {excludes}",
            "min_words": f"has at least {count(self.min_words or 0, 'word')}",
            "max_words": f"has at most {count(self.max_words or 0, 'word')}",
            "max_pages": f"has at most {count(self.max_pages or 0, 'page')}",
            "tests": f"passes the tests in {', '.join(self.tests)}",
        }
        return {name: words[name] for name in self.chosen()}

    def word_gap(self, words: int) -> int:
        """How many words a text of this length lacks. Negative for those that it has too many."""
        return max(0, (self.min_words or 0) - words) or min(0, 0 if self.max_words is None else self.max_words - words)

    def files_among(self, paths: Collection[str]) -> dict[str, str | None]:
        """Match each of `files` to one of `paths`, ignoring case, a leading `./` and the kind of slash."""
        folded = {fold(path): path for path in paths}
        return {
            name: name if name in paths else folded.get(fold(name).replace("\\", "/").removeprefix("./"))
            for name in self.files
        }

    def faults(self) -> Iterator[str]:
        """Yields an error for each check that is invalid or impossible to pass."""
        if self.max_words is not None and (self.min_words or 0) > self.max_words:
            yield "its minimum word count is above its maximum. Correct one of them."
        if self.max_pages == 0:
            yield "no document has 0 pages. Raise 'max_pages', or remove it."
        for phrase in self.contains:
            if fold(phrase) in map(fold, self.excludes):
                yield f"its checks both require and forbid '{one_line(phrase)}'. Remove one of them."
        for path in (*self.files, *self.tests):
            if OUTSIDE_THE_FOLDER.search(path):
                yield f"its check names '{one_line(path)}', which is outside its folder. Use a name such as memo.md."
        for path in self.tests:
            if path.startswith("-") or not path.lower().endswith(".py"):
                yield f"its check of tests names '{one_line(path)}'. Name a pytest file, such as test_sums.py."

    def __bool__(self) -> bool:
        return bool(self.chosen())

    def __str__(self) -> str:
        return "; ".join(self.describe().values())
