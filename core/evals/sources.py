"""Where the public data is published. None of it ships with the product, and it is fetched only on request."""

from dataclasses import dataclass

import httpx2

from ..errors import StudioError
from ..tables.reading import MAX_BYTES

HOST = "https://raw.githubusercontent.com"
PATIENCE_SECONDS = 30


@dataclass(frozen=True)
class Source:
    name: str
    """Of the file on this machine."""
    repository: str
    commit: str
    path: str

    @property
    def url(self) -> str:
        return f"{HOST}/{self.repository}/{self.commit}/{self.path}"

    def fetch(self) -> bytes:
        data = bytearray()
        try:
            with httpx2.stream("GET", self.url, timeout=PATIENCE_SECONDS) as response:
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
