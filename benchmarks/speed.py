"""This engine, with saving on, beside LangGraph, CrewAI and AutoGen, against one scripted endpoint on loopback.

python -m benchmarks.speed [--alone | --peer ENGINE] [--tiny]
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from statistics import median

from . import plans
from .contenders import Contender, Turns, all_started, pins
from .endpoint import Endpoint
from .markdown import against_targets, machine, table

QUICK = Contender("AutoAgents Studio", "studio", "Quick")
STANDARD = Contender("AutoAgents Studio at standard", "studio", "Standard")
STREAMING = Contender("LangGraph, best, streaming", "langgraph", "Streaming")
PEERS = (
    Contender("LangGraph, plain", "langgraph", "Plain", long_chain=False),
    Contender("LangGraph, best", "langgraph", "Best"),
    STREAMING,
    Contender("CrewAI, plain", "crewai", "Plain", long_chain=False),
    Contender("CrewAI, best", "crewai", "Best", long_chain=False),
    Contender("AutoGen, plain", "autogen", "Plain", long_chain=False),
    Contender("AutoGen, best", "autogen", "Best", long_chain=False),
)
NAMED = ("langgraph", "langgraph-checkpoint-sqlite", "langchain-openai", "crewai", "autogen-agentchat")


@dataclass(frozen=True)
class Sizes:
    pace: float = 1
    short: int = 100
    long: int = 1000
    crowd: int = 50
    repeats: int = 3


TINY = Sizes(pace=0.02, short=3, long=6, crowd=2, repeats=1)


@dataclass(frozen=True)
class Figures:
    """Of one form of one engine. Times are in seconds."""

    uneven: float
    crowd: float
    calls_after_edit: int
    short_cpu: float
    long_cpu: float | None
    characters: float


@dataclass(frozen=True)
class StandardFigures:
    short_characters: int
    long_characters: int
    calls_for_task: int


def measured(contenders: list[Contender], endpoint: Endpoint, sizes: Sizes) -> dict[Contender, Figures]:
    steps = len(plans.uneven().steps)
    with all_started(contenders, endpoint) as sessions:
        once, turns = Turns(sessions, 1), Turns(sessions, sizes.repeats)
        enduring = Turns({one: session for one, session in sessions.items() if one.long_chain}, sizes.repeats)
        once.measure("before_edit", "C", calls=steps)  # which also pays for the imports of a first call
        edits = once.measure("after_edit")
        uneven = turns.measure("uneven", sizes.pace, 1, calls=steps)
        short = turns.measure("chain", sizes.short, calls=sizes.short)
        long = enduring.measure("chain", sizes.long, calls=sizes.long)
        crowd = turns.measure("uneven", sizes.pace, sizes.crowd, calls=steps * sizes.crowd)
    return {
        one: Figures(
            uneven=median(run.seconds for run in uneven[one]),
            crowd=median(runs.seconds for runs in crowd[one]),
            calls_after_edit=edits[one][0].calls,
            short_cpu=median(chain.cpu for chain in short[one]) / sizes.short,
            long_cpu=median(chain.cpu for chain in long[one]) / sizes.long if one in long else None,
            characters=short[one][0].characters,
        )
        for one in contenders
    }


def measured_at_standard(endpoint: Endpoint, sizes: Sizes) -> StandardFigures:
    with STANDARD.started(endpoint) as session:
        short, long = (session.measure("chain", length, calls=2 * length) for length in (sizes.short, sizes.long))
        return StandardFigures(short.characters, long.characters, session.measure("task", "Write a note.").calls)


def comparison(results: dict[Contender, Figures], sizes: Sizes) -> str:
    path = plans.uneven(sizes.pace).critical_path
    head = ["engine", "uneven plan", "then edit C", f"CPU per step, {sizes.short:,} steps"]
    head += [f"CPU per step, {sizes.long:,} steps", f"prompt characters, {sizes.short:,} steps"]
    rows = (
        [
            contender.label,
            f"{its.uneven:.2f} s ({its.uneven / path:.2f} ×)",
            f"{its.calls_after_edit} calls",
            f"{its.short_cpu * 1000:.1f} ms",
            f"{its.long_cpu * 1000:.1f} ms" if its.long_cpu else "left out",
            f"{its.characters:,.0f}",
            f"{its.crowd:.2f} s ({its.crowd / its.uneven:.2f} ×)",
        ]
        for contender, its in results.items()
    )
    return table([*head, f"{sizes.crowd} runs at once"], rows)


def targets(
    results: dict[Contender, Figures], standard: StandardFigures, sizes: Sizes
) -> Iterator[tuple[str, float, float]]:
    """What is measured, the figure, and the most that it may be."""
    ours, short, long = results[QUICK], f"{sizes.short:,} steps", f"{sizes.long:,} steps"
    yield "uneven plan, over its critical path", ours.uneven / plans.uneven(sizes.pace).critical_path, 1.03
    yield "calls after editing C", ours.calls_after_edit, 4
    if langgraph := [its for peer, its in results.items() if peer.engine == "langgraph"]:
        least = min(its.short_cpu for its in langgraph)
        yield f"CPU per step at {short}, over LangGraph's least", ours.short_cpu / least, 0.6
        least = min(its.long_cpu for its in langgraph if its.long_cpu)
        yield f"CPU per step at {long}, over LangGraph's least", ours.long_cpu / least, 0.6
        least = min(its.crowd / its.uneven for its in langgraph)
        yield f"{sizes.crowd} runs at once, over one run", ours.crowd / ours.uneven, least
    if peer := results.get(STREAMING):
        yield f"CPU per step at {short}, over LangGraph's when it streams too", ours.short_cpu / peer.short_cpu, 1
        yield f"{sizes.crowd} runs at once, over LangGraph's when it streams too", ours.crowd / peer.crowd, 1
    yield f"prompt characters for {short}, in thousands", round(ours.characters / 1000), 175
    yield f"CPU per step at {long}, over that at {short}", ours.long_cpu / ours.short_cpu, 1.5
    if plain := [its.characters for peer, its in results.items() if peer.form == "Plain"]:
        yield "prompt size at `quick`, over the least of the plain peers", ours.characters / min(plain), 1 / 30
    growth = (standard.long_characters / sizes.long) / (standard.short_characters / sizes.short)
    yield f"prompt size per step at `standard`, {long} over {short}", growth, 1.1
    yield "calls for a four-step task at `standard`, drafting included", standard.calls_for_task, 12


def versions(contenders: list[Contender]) -> str:
    files = dict.fromkeys(pins(one.engine) for one in contenders if one in PEERS)
    pinned = [line.split()[0].split("==") for file in files for line in file.read_text().splitlines()]
    named = [f"{name} {number}" for name, number in pinned if name in NAMED]
    return ", ".join([f"autoagents-studio {version('autoagents-studio')}", *named])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--alone", action="store_true", help="leave out the peers, so that nothing is installed")
    parser.add_argument("--peer", choices={one.engine for one in PEERS}, help="leave out the other peers")
    parser.add_argument("--tiny", action="store_true", help="only check that it works: the figures mean nothing")
    options = parser.parse_args()
    peers = [] if options.alone else [one for one in PEERS if options.peer in (None, one.engine)]
    sizes, contenders = TINY if options.tiny else Sizes(), [QUICK, *peers]
    with Endpoint() as endpoint:
        results = measured(contenders, endpoint, sizes)
        standard = measured_at_standard(endpoint, sizes)
    print(comparison(results, sizes), against_targets(targets(results, standard, sizes)), sep="\n\n")
    print(f"\n{machine()}; {versions(contenders)}.\n")


if __name__ == "__main__":
    main()
