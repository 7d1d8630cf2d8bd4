"""Steps that run for each item, beside LangGraph's `Send`, and batches.

python -m benchmarks.items [--alone] [--tiny]
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

from .contenders import Contender, Measure, all_started
from .endpoint import Endpoint
from .markdown import against_targets, machine, table
from .plans import Items
from .speed import QUICK

SEND = Contender("LangGraph, `Send`", "langgraph", "Best")


@dataclass(frozen=True)
class Sizes:
    many: int = 1000
    few: int = 100
    slow: int = 200
    seconds: float = 0.5
    parallel: int = 50
    repeats: int = 3

    @property
    def least_seconds(self) -> float:
        return Items(self.slow, self.seconds, self.parallel).least_seconds


TINY = Sizes(many=6, few=3, slow=4, seconds=0.01, parallel=2, repeats=1)


@dataclass(frozen=True)
class Figures:
    """In seconds."""

    step_cpu: float
    item_cpu: float
    slow_items: float


def measured(contenders: list[Contender], endpoint: Endpoint, sizes: Sizes) -> dict[Contender, Figures]:
    def turn(contender: Contender, sizes: Sizes) -> tuple[float, float, float]:
        session = sessions[contender]
        listing_calls = 2 if contender is QUICK else 1  # this engine asks for the list as a field, in a call of its own
        chain = session.measure("chain", sizes.many, calls=sizes.many)
        fast = session.measure("items", sizes.many, 0, sizes.parallel, calls=sizes.many + listing_calls)
        slow = session.measure("items", sizes.slow, sizes.seconds, sizes.parallel, calls=sizes.slow + listing_calls)
        return chain.cpu / sizes.many, fast.cpu / sizes.many, slow.seconds

    with all_started(contenders, endpoint) as sessions:
        # The first round only pays for imports.
        _, *rounds = [{one: turn(one, its) for one in contenders} for its in (TINY, *[sizes] * sizes.repeats)]
    return {one: Figures(*map(median, zip(*(its[one] for its in rounds), strict=True))) for one in contenders}


def batches(endpoint: Endpoint, sizes: Sizes) -> list[Measure]:
    """The small one and the large one, from the turn with the median ratio between them."""
    with QUICK.started(endpoint) as session:
        session.measure("batch", 2, calls=2)
        turns = [
            [session.measure("batch", rows, calls=rows) for rows in (sizes.few, sizes.many)]
            for _ in range(sizes.repeats)
        ]
    return sorted(turns, key=lambda pair: pair[1].cpu / pair[0].cpu)[len(turns) // 2]


def targets(ours: Figures, few: Measure, many: Measure, sizes: Sizes) -> Iterator[tuple[str, float, float]]:
    yield "CPU per item, over CPU per step", ours.item_cpu / ours.step_cpu, 1
    yield "slow items, over the least possible", ours.slow_items / sizes.least_seconds, 1.1
    growth = (many.cpu / many.calls) / (few.cpu / few.calls)
    yield f"CPU per row in a batch of {many.calls:,}, over that in one of {few.calls:,}", growth, 1
    yield f"megabytes for a batch of {many.calls:,}", round(many.megabytes), 600


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--alone", action="store_true", help="leave out LangGraph, so that nothing is installed")
    parser.add_argument("--tiny", action="store_true", help="only check that it works: the figures mean nothing")
    options = parser.parse_args()
    sizes = TINY if options.tiny else Sizes()
    with Endpoint() as endpoint:
        results = measured([QUICK] if options.alone else [QUICK, SEND], endpoint, sizes)
        few, many = batches(endpoint, sizes)
    head = ["engine", f"CPU per step, {sizes.many:,} steps", f"CPU per item, {sizes.many:,} items"]
    rows = (
        [
            contender.label,
            f"{its.step_cpu * 1000:.1f} ms",
            f"{its.item_cpu * 1000:.1f} ms",
            f"{its.slow_items:.2f} s ({its.slow_items / sizes.least_seconds:.2f} ×)",
        ]
        for contender, its in results.items()
    )
    print(table([*head, f"{sizes.slow} slow items, {sizes.parallel} at once"], rows), end="\n\n")
    print(against_targets(targets(results[QUICK], few, many, sizes)))
    print(f"\n{machine()}. A row took {many.cpu / many.calls * 1000:.1f} ms of CPU.\n")


if __name__ == "__main__":
    main()
