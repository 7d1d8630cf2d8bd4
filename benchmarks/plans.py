"""The work that every engine is given. It needs only the standard library, since the peers' environments import it."""

import re
from dataclasses import dataclass, field, replace
from itertools import count
from math import ceil

_serials = count(1)
INSTRUCTION = re.compile(r"Do step (?P<id>\w+) from \((?P<needs>[\w ]*)\) in (?P<seconds>[\d.]+) s\.")


@dataclass(frozen=True)
class Step:
    id: str
    needs: tuple[str, ...] = ()
    seconds: float = 0
    remark: str = ""

    @property
    def instruction(self) -> str:
        """It tells the scripted endpoint how long to take, and which outputs it should find in the prompt."""
        return f"Do step {self.id} from ({' '.join(self.needs)}) in {self.seconds:f} s.{self.remark}"


@dataclass(frozen=True)
class Plan:
    steps: tuple[Step, ...]
    """Each comes after those that it needs."""
    task: str = field(default_factory=lambda: f"Write report {next(_serials)}.")
    """Differs from plan to plan, so that no cache serves one timed run from another."""

    @property
    def critical_path(self) -> float:
        ends: dict[str, float] = {}
        for step in self.steps:
            ends[step.id] = max((ends[need] for need in step.needs), default=0) + step.seconds
        return max(ends.values())

    @property
    def is_chain(self) -> bool:
        return all(step.needs == (before.id,) for before, step in zip(self.steps, self.steps[1:], strict=False))

    def edited(self, step_id: str) -> "Plan":
        steps = (replace(step, remark=" Be brief.") if step.id == step_id else step for step in self.steps)
        return replace(self, steps=tuple(steps))


@dataclass(frozen=True)
class Items:
    """One call makes a list, and then a step runs for each of its items."""

    count: int
    seconds: float
    parallel: int
    task: str = field(default_factory=lambda: f"Write report {next(_serials)}.")

    @property
    def listing(self) -> Step:
        return Step("list", remark=f" List {self.count} items.")

    @property
    def each(self) -> Step:
        """It is told its own item, and not the whole list."""
        return Step("each", seconds=self.seconds)

    @property
    def least_seconds(self) -> float:
        return ceil(self.count / self.parallel) * self.seconds


def uneven(pace: float = 1) -> Plan:
    """Two paths of 3.5 s whose slow steps lie at different depths, so that running in waves takes 4.5 s."""
    rows = [
        ("A", "", 0.5),
        ("B", "A", 2),
        ("C", "A", 0.5),
        ("F", "A", 0.5),
        ("D", "C", 0.5),
        ("E", "D", 1),
        ("G", "BF", 0.5),
        ("H", "EG", 0.5),
    ]
    return Plan(tuple(Step(id_, tuple(needs), seconds * pace) for id_, needs, seconds in rows))


def chain(length: int) -> Plan:
    return Plan(tuple(Step(f"s{number}", (f"s{number - 1}",) if number else ()) for number in range(length)))
