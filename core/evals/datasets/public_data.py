"""Downloads the public data sets, only on request, and parses them into cases. None ships with the product."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, TypeVar

import httpx2
from pydantic import BaseModel, Field, StringConstraints, ValidationError

from autoagents_studio.prompts import render

from ...batches.parent_plan import Case, Winner
from ...errors import BadInput, StudioError
from ...tables.reading import MAX_BYTES
from ...text.strings import fold, one_line
from .json_lines import records, text_of

HOST = "https://raw.githubusercontent.com"
TIMEOUT_SECONDS = 30
File = tuple[str, bytes]
Record = TypeVar("Record", bound=BaseModel)
NonBlank = Annotated[str, StringConstraints(pattern=r"\S")]

LABELS: dict[str, Winner] = {"chatgpt": "first", "vicuna13b": "second", "tie": "tie"}


@dataclass(frozen=True)
class Source:
    name: str
    """The local file name."""
    repository: str
    commit: str
    path: str

    @property
    def url(self) -> str:
        return f"{HOST}/{self.repository}/{self.commit}/{self.path}"

    def fetch(self) -> bytes:
        data = bytearray()
        try:
            with httpx2.stream("GET", self.url, timeout=TIMEOUT_SECONDS) as response:
                response.raise_for_status()
                for piece in response.iter_bytes():
                    data += piece
                    if len(data) > MAX_BYTES:
                        raise StudioError(f"{self.url} is larger than the limit of 5 MB, so it is not the data.")
        except httpx2.HTTPError as error:
            cause = (
                f"status {error.response.status_code}" if isinstance(error, httpx2.HTTPStatusError) else "no connection"
            )
            raise StudioError(
                f"{self.url} could not be downloaded ({cause}). Try again, or get the file another way and supply it."
            ) from None
        return bytes(data)


def _trivia(questions: int) -> Source:
    name = f"trivia_creative_writing_100_n_{questions}.jsonl"
    return Source(name, "MikeWangWZHL/Solo-Performance-Prompting", "619c8a0", f"data/trivia_creative_writing/{name}")


def _bench(name: str) -> Source:
    return Source(
        f"{name}_question.jsonl", "lm-sys/FastChat", "0e6d3e4", f"fastchat/llm_judge/data/{name}/question.jsonl"
    )


def _fair_eval(folder: str, name: str) -> Source:
    return Source(name, "i-Eval/FairEval", "453c117", f"{folder}/{name}")


TRIVIA = {"5": (_trivia(5),), "10": (_trivia(10),)}
QUESTIONS = {"vicuna": (_bench("vicuna_bench"),), "mt-bench": (_bench("mt_bench"),)}
LABELLED_PAIRS = {
    "faireval": (
        _bench("vicuna_bench"),
        _fair_eval("answer", "answer_gpt35.jsonl"),
        _fair_eval("answer", "answer_vicuna-13b.jsonl"),
        _fair_eval("review", "review_gpt35_vicuna-13b_human.txt"),
    )
}


class _Role(StrEnum):
    """The content of one of FairEval's files."""

    QUESTIONS = "questions"
    CHATGPT = "ChatGPT's answers"
    VICUNA = "Vicuna's answers"
    LABELS = "labels"


class _Trivia(BaseModel):
    topic: NonBlank
    questions: list[NonBlank] = Field(min_length=1)
    answers: list[list[str]]


class _Question(BaseModel):
    question_id: str = ""
    turns: list[NonBlank] = Field(min_length=1)


class _Answer(BaseModel):
    question_id: str
    model_id: str
    text: str


def trivia(file: File) -> list[Case]:
    cases = []
    for location, record in _read(file, _Trivia, "Trivia Creative Writing"):
        # An empty alias would be found in every story.
        answers = [[alias for alias in aliases if alias.strip()] for aliases in record.answers]
        if len(answers) != len(record.questions) or not all(answers):
            raise BadInput(f"{location}: every question needs a list of accepted answers, in the same order.")
        task = render("evals/story", topic=record.topic, questions=record.questions)
        cases.append(Case(title=one_line(record.topic), task=task, expected=answers))
    return cases


def questions(file: File) -> list[Case]:
    """Uses only the first turn of each conversation."""
    return [_question_case(record) for _, record in _read(file, _Question, "the Vicuna or MT-bench questions")]


def labelled_pairs(files: Sequence[File]) -> list[Case]:
    """Parses FairEval's four files, which are identified by their content."""
    by_role = {_role(file): file for file in files}
    if missing := [role for role in _Role if role not in by_role]:
        raise BadInput(f"The check of the judge needs four files, and lacks these: {', '.join(missing)}. Add them.")
    asked = [record for _, record in _read(by_role[_Role.QUESTIONS], _Question, "the Vicuna questions")]
    sides = [
        {record.question_id: record.text for _, record in _read(by_role[role], _Answer, "FairEval's answers")}
        for role in (_Role.CHATGPT, _Role.VICUNA)
    ]
    name, labels = by_role[_Role.LABELS][0], fold(text_of(*by_role[_Role.LABELS])).split()
    if len(labels) != len(asked) or not set(labels) <= LABELS.keys():
        raise BadInput(f"{name} should contain CHATGPT, VICUNA13B or TIE for each of the {len(asked)} questions.")
    if unanswered := [one.question_id for one in asked if not all(one.question_id in side for side in sides)]:
        raise BadInput(f"Question {unanswered[0]!r} lacks an answer from one of the two models. Use the whole files.")
    return [
        _question_case(one).but(answers=[side[one.question_id] for side in sides], preferred=LABELS[label])
        for one, label in zip(asked, labels, strict=True)
    ]


def _role(file: File) -> _Role:
    text = text_of(*file)
    if "{" not in text:
        return _Role.LABELS
    _, first = next(records(file[0], text), ("", {}))
    if "model_id" not in first:
        return _Role.QUESTIONS
    return _Role.VICUNA if "vicuna" in fold(str(first["model_id"])) else _Role.CHATGPT


def _question_case(question: _Question) -> Case:
    return Case(title=one_line(question.turns[0]), task=question.turns[0])


def _read(file: File, form: type[Record], data_set: str) -> list[tuple[str, Record]]:
    read = []
    for location, record in records(file[0], text_of(*file)):
        try:
            read.append((location, form.model_validate(record)))
        except ValidationError as error:
            detail = error.errors()[0]
            problem = "missing" if detail["type"] == "missing" else "empty or of the wrong kind"
            raise BadInput(
                f"{location} is not in the form of {data_set}: '{detail['loc'][0]}' is "
                f"{problem}. Check that it is the right file."
            ) from None
    return read
