"""The scripted endpoint of the speed benchmark, in a process of its own so that no engine is charged for its CPU."""

import asyncio
import multiprocessing
import re
from dataclasses import dataclass
from itertools import cycle, islice
from multiprocessing.connection import Connection
from typing import Any, Self

from tests.support.endpoint import Fail, Say, ScriptedEndpoint
from tests.support.model import PLAN, ScriptedModel, mark, prompt

from .plans import INSTRUCTION

Json = dict[str, Any]

OUTPUT_WORDS = 200
DIGEST_WORDS = 40
FILLER = "Sales grew by a tenth while costs stayed level through autumn."


@dataclass
class Tally:
    calls: int = 0
    characters: int = 0
    starved: int = 0
    """Calls whose prompt lacked the output of a step that they need. An engine that makes one has not done the work."""


class _Model(ScriptedModel):
    def __init__(self) -> None:
        self.tally = Tally()

    def __call__(self, body: Json) -> object:
        self.tally.calls += 1
        self.tally.characters += sum(len(message["content"]) for message in body["messages"])
        return super().__call__(body)

    def plan(self, body: Json) -> Json:
        polish = {"id": "polish", "instruction": "Polish it.", "agents": ["Writer"], "needs": ["text"]}
        return {"steps": [step | {"expected_output": "A short text."} for step in (*PLAN, polish)]}

    def draft(self, body: Json) -> Say:
        text = prompt(body)
        if not (step := INSTRUCTION.search(text)):
            return Say(_words("Output", OUTPUT_WORDS))
        self.tally.starved += not set(step["needs"].split()) <= set(re.findall(r"Output (\w+) ", text))
        return Say(_words(f"Output {step['id']} {mark(body)}", OUTPUT_WORDS), delay=float(step["seconds"]))

    single = draft

    def fields(self, body: Json) -> Json:
        return {"items": [f"Item {n}" for n in range(int(re.search(r"List (\d+) items", prompt(body))[1]))]}

    def verdict(self, body: Json) -> Json:
        return super().verdict(body) | {"digest": _words("Digest", DIGEST_WORDS)}


def _words(opening: str, length: int) -> str:
    return " ".join([opening, *islice(cycle(FILLER.split()), length - len(opening.split()))])


class _Endpoint(ScriptedEndpoint):
    """The peers ask for a whole reply by default, which costs them less than a stream."""

    async def _reply(self, connection: Any, body: Json, answer: Say) -> None:
        self.requests.clear()
        if body.get("stream"):
            return await super()._reply(connection, body, answer)
        await asyncio.sleep(answer.delay)
        choice = {"index": 0, "message": {"role": "assistant", "content": answer.text}, "finish_reason": "stop"}
        read, wrote = len(prompt(body)) // 4, len(answer.text) // 4
        usage = {"prompt_tokens": read, "completion_tokens": wrote, "total_tokens": read + wrote}
        about = {"id": f"chatcmpl-{mark(body)}", "object": "chat.completion", "created": 0, "model": body["model"]}
        return connection.send(Fail(200, about | {"choices": [choice], "usage": usage}))


def _serve(pipe: Connection) -> None:
    model = _Model()
    with _Endpoint(model) as endpoint:
        pipe.send(endpoint.url)
        while pipe.recv():
            tally, model.tally = model.tally, Tally()
            pipe.send(tally)


class Endpoint:
    def __enter__(self) -> Self:
        self._pipe, theirs = multiprocessing.Pipe()
        self._process = multiprocessing.get_context("spawn").Process(target=_serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()
        self.url: str = self._pipe.recv()
        return self

    def __exit__(self, *_: object) -> None:
        self._pipe.send(False)
        self._process.join()

    def tally(self) -> Tally:
        """What was asked since the last tally."""
        self._pipe.send(True)
        return self._pipe.recv()
