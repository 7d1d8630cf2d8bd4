"""What a job costs in calls and tokens, against a scripted model.

    python -m benchmarks.tokens

Tokens are the app's own estimate of each request, with its tools, its schema and its pictures, and of each reply.
"""

import json
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from autoagents_studio import Studio
from autoagents_studio.core.llm.measure import PICTURE_TOKENS
from autoagents_studio.core.text.tokens import tokens
from tests.support.contracts import reader, reviewing
from tests.support.endpoint import Raw, Say, ScriptedEndpoint, chunk
from tests.support.model import ScriptedModel, instruction, mark
from tests.support.protocols import ProtocolEndpoint, Turn
from tests.support.teams import team

from .environment import only_variables
from .markdown import against_targets

Json = dict[str, Any]

SENTENCE = "Sales grew by a tenth while costs stayed level through the autumn. "
CACHE_WRITE, CACHE_READ, MIN_CACHED_TOKENS = 1.25, 0.1, 1024
THINKING_TOKENS = 5000
READ_SHEET = "import pandas as pd\nsales = pd.read_csv('attachments/sales.csv').groupby('region').amount.sum()\n"
PROGRAMS = {
    "Do totals.": f"{READ_SHEET}print(sales)",
    "Do deck.": f"""{READ_SHEET}import pptx
deck = pptx.Presentation()
for region, amount in sales.items():
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = f"{{region}}: {{amount}}"
deck.save('deck.pptx')
print(sales)""",
}


@dataclass
class Meter:
    """Answers as `model` does, and adds up the tokens."""

    model: Callable[[Json], object]
    tokens: int = 0

    def __call__(self, body: Json) -> object:
        reply, parts = self.model(body), [one for message in body["messages"] for one in _parts(message["content"])]
        self.tokens += sum(PICTURE_TOKENS if "image_url" in one else tokens(one["text"]) for one in parts)
        calls = [message.get("tool_calls") for message in body["messages"]]
        self.tokens += tokens(json.dumps([calls, body.get("tools"), body.get("response_format"), reply], default=vars))
        return reply


def _parts(content: str | list[Json] | None) -> list[Json]:
    return content if isinstance(content, list) else [{"text": content or ""}]


@contextmanager
def studio_at(endpoint: ScriptedEndpoint, model: str = "scripted", **variables: str) -> Iterator[tuple[Studio, Path]]:
    with (
        TemporaryDirectory() as home,
        endpoint,
        only_variables(OPENAI_BASE_URL=endpoint.url, AUTOAGENTS_MODEL=model, **variables),
        Studio(home) as studio,
    ):
        yield studio, Path(home)


def finished(report: Json) -> Json:
    assert report["status"] == "done", report["error"]
    return report


def deck_job() -> tuple[int, int]:
    """Its tokens with drafting, and the number of prompts that hold the sheet's last row."""
    model, chance = ScriptedModel(), random.Random(0)
    rows = [f"A-{n},{chance.choice(['North', 'South', 'East', 'West'])},{chance.randrange(9999)}" for n in range(2400)]
    model.team = {"agents": [{"name": "Writer", "tools": ["run_python"]}]}
    totals, deck = team({"totals": "", "deck": "totals"})["steps"]
    model.plan = {"steps": [totals, deck | {"checks": {"files": ["deck.pptx"]}}]}
    model.draft = lambda body: (
        SENTENCE * 8
        if body["messages"][-1]["role"] == "tool"
        else Say(tool_calls=[("run_python", {"code": PROGRAMS[instruction(body)]})])
    )
    with studio_at(endpoint := ScriptedEndpoint(meter := Meter(model)), "gpt-4o") as (studio, home):
        (sheet := home / "sales.csv").write_text("\n".join(["order,region,amount", *rows]))
        assert finished(studio.run("Make a deck on our sales, with a slide for each region.", attach=[sheet]))[
            "verified"
        ]
    return meter.tokens, sum(rows[-1] in json.dumps(body) for body in endpoint.requests)


def two_for_each_steps(items: int, has_counterparts: bool) -> tuple[int, int, float]:
    """Calls, tokens, and the calls over the estimate's upper bound."""
    model, plan = ScriptedModel(), team({"list": "", "first": "list", "second": "list first"}, "standard")
    model.draft = lambda body: f"{mark(body)} {SENTENCE * 16}"
    plan["steps"][1]["for_each"] = "attachments"
    plan["steps"][2]["for_each"] = "attachments" if has_counterparts else "parts"
    plan["steps"][0]["no_attachments"] = True
    with studio_at(ScriptedEndpoint(meter := Meter(model))) as (studio, home):
        (folder := home / "files").mkdir()
        for number in range(items):
            (folder / f"{number}.txt").write_text(f"Report {number}. {SENTENCE * 4}")
        paused = studio.run(team=plan, attach=[folder], max_calls=1)
        most = 1 + studio.actions().inspection.remaining(paused["id"]).high.calls
        calls = finished(studio.resume(paused["id"], max_calls=10**6))["usage"]["calls"]
    return calls, meter.tokens, calls / most


@dataclass
class PromptCache:
    """Bills prompts by the rules that Anthropic and OpenAI publish: a prefix is read or written only at a mark."""

    prefixes: set[str] = field(default_factory=set)
    billed: float = 0
    uncached: int = 0

    def __call__(self, body: Json) -> Turn:
        messages = [
            {"content": body.get("system") or body.get("instructions")},
            *body.get("messages", body.get("input")),
        ]
        prefix, marks = json.dumps([body.get(name) for name in ("tools", "output_config", "text")]), []
        for part in (one for message in messages for one in _parts(message["content"])):
            prefix += part["text"]
            if part.keys() & {"cache_control", "prompt_cache_breakpoint"} and tokens(prefix) >= MIN_CACHED_TOKENS:
                marks.append(prefix)
        if "input" in body and body.get("prompt_cache_options", {}).get("mode") != "explicit":
            marks.append(prefix)
        read = max((tokens(one) for one in marks if one in self.prefixes), default=0)
        written = max(map(tokens, marks), default=0) - read
        self.prefixes.update(marks)
        self.billed += read * CACHE_READ + written * CACHE_WRITE + tokens(prefix) - read - written
        self.uncached += tokens(prefix)
        verdict = {"verdict": "pass", "digest": "Done."}
        return Turn(json.dumps(verdict) if body.purpose == "verdict" else SENTENCE * 8, prompt_tokens=tokens(prefix))


def share_billed(protocol: str, model: str) -> float:
    """Of the uncached price of the input, for three steps with their verdicts on a document of 100,000 characters."""
    endpoint = ProtocolEndpoint(protocol)
    endpoint.answer = cache = PromptCache()
    plan = team({"a": "", "b": "a", "c": "b"}, "standard") | {"task": "Write 3 notes."}
    with studio_at(endpoint, model, AUTOAGENTS_PROTOCOL=protocol) as (studio, home):
        (document := home / "report.txt").write_text(SENTENCE * 1500)
        assert finished(studio.run(team=plan, attach=[document]))["usage"]["calls"] == 6
    return cache.billed / cache.uncached


def calls_of_a_thinking_model(name: str) -> int:
    """For five steps with their verdicts."""
    model = ScriptedModel()

    def answer(body: Json) -> object:
        cut_off = Raw([chunk(reasoning_content="Let me think."), chunk("length"), "[DONE]"])
        return model(body) if body["max_tokens"] > THINKING_TOKENS else cut_off

    plan = team({"a": "", "b": "a", "c": "b", "d": "c", "e": "d"}, "standard")
    with studio_at(ScriptedEndpoint(answer), name) as (studio, _):
        return finished(studio.run(team=plan))["usage"]["calls"]


def share_of_an_update() -> float:
    """Of the first run's tokens, for a table over 60 contracts and a memo, when two have changed and one is new."""
    model, plan = ScriptedModel(), reviewing(memo=True)
    model.fields = reader()
    with studio_at(ScriptedEndpoint(meter := Meter(model)), "gpt-4o") as (studio, home):
        (folder := home / "contracts").mkdir()

        def write(numbers: range, fee: int) -> None:
            for number in numbers:
                terms = f"Contract {number} is under the laws of Ohio. The fee is ${fee}."
                (folder / f"{number}.txt").write_text(f"{terms} {SENTENCE * 150}")

        write(range(60), 900)
        first, at_first = finished(studio.run(team=plan, attach=[folder])), meter.tokens
        write(range(58, 61), 950)
        finished(studio.update(first["id"], attach=[folder]))
    return meter.tokens / at_first - 1


def targets() -> Iterator[tuple[str, float, float]]:
    used, pasted = deck_job()
    yield "a deck from a sheet of 2,400 rows, in thousands of tokens", round(used / 1000), 30
    yield "prompts that hold that sheet", pasted, 0
    for kind, has_counterparts in (("the same items", True), ("other items", False)):
        few, many = (two_for_each_steps(items, has_counterparts) for items in (10, 100))
        yield f"two for-each steps over {kind}: calls for 100, over those for 10", many[0] / few[0], 11
        yield f"two for-each steps over {kind}: tokens for 100, over those for 10", many[1] / few[1], 11
        yield f"two for-each steps over {kind}: calls, over the estimate's upper bound", many[2], 1
    yield "an update of 3 contracts among 60: tokens, over the first run's", share_of_an_update(), 0.1
    yield (
        "six calls on one document: billed input over uncached, Claude",
        share_billed("anthropic", "claude-sonnet-5-5"),
        0.5,
    )
    yield "six calls on one document: billed input over uncached, GPT-5.6", share_billed("responses", "gpt-5.6"), 0.5
    yield (
        "calls for 10, where a known model thinks for 5,000 tokens",
        calls_of_a_thinking_model("deepseek-reasoner"),
        10,
    )
    yield "calls for 10, in the first job of an unknown one", calls_of_a_thinking_model("scripted"), 11


if __name__ == "__main__":
    print(against_targets(targets()), end="\n\n")
