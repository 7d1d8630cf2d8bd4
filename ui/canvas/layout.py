"""Graphviz places the nodes and routes the edges. The browser draws them."""

import json
import threading
from dataclasses import dataclass
from functools import lru_cache

import pygraphviz

from autoagents_studio.core.text.strings import one_line
from autoagents_studio.core.views import Design, Graph

Point = tuple[float, float]

NODE_WIDTH = 272
CLEARANCE = 12
"""Beside each node, since Graphviz lets an edge graze it."""
POINTS_PER_INCH = 72
SHORT_DROP, BEND = 100, 20
_GRAPHVIZ = threading.Lock()
"""The library keeps global state."""


@dataclass(frozen=True)
class Route:
    path: str
    """In SVG's notation."""
    middle: Point


@dataclass(frozen=True)
class Layout:
    size: Point
    corners: list[Point]
    """Each node's top left."""
    routes: dict[tuple[int, int], Route]


@lru_cache(maxsize=64)
def lay_out(heights: tuple[int, ...], edges: tuple[tuple[int, int], ...]) -> Layout:
    """Nodes are known by their number and size alone, so no text of a user's reaches Graphviz."""
    nodes = (f"{number} [height={height / POINTS_PER_INCH:.3f}]" for number, height in enumerate(heights))
    source = "\n".join(
        [
            "digraph { nodesep=0.1 ranksep=0.62 nslimit=8 edge [dir=none]",
            f'node [shape=box fixedsize=true label="" width={(NODE_WIDTH + 2 * CLEARANCE) / POINTS_PER_INCH:.3f}]',
            *nodes,
            *(f"{tail}:s -> {head}:n" for tail, head in edges),
            "}",
        ]
    )
    with _GRAPHVIZ:
        graph = pygraphviz.AGraph(string=source)
        drawn = json.loads(graph.draw(format="json0", prog="dot"))
        graph.close()
    width, height = map(float, drawn["bb"].split(",")[2:])

    def points(written: str) -> list[Point]:
        pairs = (pair.split(",") for pair in written.split())
        return [(round(float(x), 1), round(height - float(y), 1)) for x, y in pairs]

    centres = [points(node["pos"])[0] for node in drawn.get("objects", ())]
    return Layout(
        (width, height),
        [(x - NODE_WIDTH / 2, y - tall / 2) for (x, y), tall in zip(centres, heights, strict=True)],
        {(edge["tail"], edge["head"]): _route(points(edge["pos"])) for edge in drawn.get("edges", ()) if "pos" in edge},
    )


def _route(spline: list[Point]) -> Route:
    """`spline`: a start, then three points for each cubic Bézier curve."""
    (left, top), (right, bottom) = spline[0], spline[-1]
    if 0 < bottom - top < SHORT_DROP:  # Graphviz's curve would overshoot in the narrow gap between two ranks
        spline = [(left, top), (left, bottom - BEND / 2), (right, bottom - 2 * BEND), (right, bottom)]
    start, *rest = (f"{x},{y}" for x, y in spline)
    curves = len(rest) // 3
    weights = (1 / 8, 3 / 8, 3 / 8, 1 / 8) if curves % 2 else (1,)
    x, y = (
        sum(w * point[axis] for w, point in zip(weights, spline[curves // 2 * 3 :], strict=False)) for axis in (0, 1)
    )
    return Route(f"M{start} C{' '.join(rest)}", (x, y))


def as_dot(design: Design) -> str:
    """The plan in Graphviz's language, for drawing it elsewhere."""
    graph, numbers = Graph(design.steps), {step.id: number for number, step in enumerate(design.steps, 1)}
    lines = ["digraph {", "  node [shape=box style=rounded]"]
    for step in design.steps:
        texts = step.label, " + ".join(agent.label for agent in design.agents_of(step))
        label = json.dumps(
            "\n".join("".join(filter(str.isprintable, one_line(text))) for text in texts), ensure_ascii=False
        )
        lines.append(f"  {numbers[step.id]} [label={label.replace('&', '&amp;')}]")
        lines += [f"  {numbers[parent]} -> {numbers[step.id]}" for parent in graph.parents[step.id]]
    return "\n".join([*lines, "}\n"])
