"""The plan as a graph. It tolerates cycles and unknown inputs, because a design being edited may have both."""

import heapq
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter

from .model import Step


class Graph:
    def __init__(self, steps: Iterable[Step]) -> None:
        self.steps = {step.id: step for step in steps}
        self.parents = {id_: [need for need in step.needs if need in self.steps] for id_, step in self.steps.items()}
        self.children: dict[str, list[str]] = {id_: [] for id_ in self.steps}
        for id_, parents in self.parents.items():
            for parent in parents:
                self.children[parent].append(id_)

    def ancestors(self, step_id: str) -> list[str]:
        """Nearest first."""
        return _reachable([step_id], self.parents)[1:]

    def before(self, needs: Iterable[str]) -> list[str]:
        """These steps and their ancestors, nearest first."""
        return _reachable([need for need in needs if need in self.steps], self.parents)

    def descendants(self, step_id: str) -> list[str]:
        return _reachable([step_id], self.children)[1:]

    def cycle(self) -> list[str]:
        try:
            TopologicalSorter(self.parents).prepare()
        except CycleError as error:
            return list(error.args[1])
        return []

    def ordered(self) -> list[Step]:
        """The plan's own order, but with every step after its inputs. Steps held up by a cycle come last."""
        position = {id_: index for index, id_ in enumerate(self.steps)}
        sorter = TopologicalSorter(self.parents)
        with suppress(CycleError):
            sorter.prepare()
        ready: list[tuple[int, str]] = []
        order: dict[str, Step] = {}
        while sorter.is_active():
            for id_ in sorter.get_ready():
                heapq.heappush(ready, (position[id_], id_))
            _, id_ = heapq.heappop(ready)
            order[id_] = self.steps[id_]
            sorter.done(id_)
        return list((order | self.steps).values())


def _reachable(start: Sequence[str], edges: Mapping[str, Sequence[str]]) -> list[str]:
    queue, seen = list(start), set(start)
    for node in queue:
        for neighbour in edges[node]:
            if neighbour not in seen:
                seen.add(neighbour)
                queue.append(neighbour)
    return queue
