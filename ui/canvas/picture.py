"""What the canvas shows of a design: a node for each step, a card for each agent, and what each says."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple
from unicodedata import east_asian_width

from autoagents_studio.core.reports.run_view import Handover
from autoagents_studio.core.text.strings import count, one_line
from autoagents_studio.core.views import Agent, Design, Graph, Json, Step, describe_references, field_specs

from .layout import NODE_WIDTH, lay_out

Tone = Literal["plain", "running", "waiting", "done", "kept", "redo", "warning", "failed", "blocked"]

MAX_DRAWN = 120
MAX_DEMANDS = 4
MAX_FINDINGS = 2
TEXT_WIDTH = 300
# Graphviz needs each node's height beforehand. These are canvas.css's, in pixels, and the letters that fill a row.
FRAME, TITLE_ROW, ROW, FINDING, ACTIVITY = 48, 20, 18, 50, 80
TITLE_LETTERS, LETTERS = 30, 39


@dataclass(frozen=True)
class Badge:
    tone: Tone
    note: str
    """The state in words, so that colour is never the only signal."""


class Line(NamedTuple):
    icon: str
    text: str
    tone: str = "plain"
    max_rows: int = 2


ICONS: dict[Tone, str] = {
    "plain": "schedule",
    "running": "autorenew",
    "waiting": "pause_circle",
    "done": "check_circle",
    "kept": "history",
    "redo": "replay",
    "warning": "warning",
    "failed": "error",
    "blocked": "block",
}


@dataclass(frozen=True)
class Marks:
    """What a page adds to the picture. Each is by the id of an agent or a step."""

    badges: Mapping[str, Sequence[Badge]] = field(default_factory=dict)
    """The first sets the colour."""
    findings: Counter[str] = field(default_factory=Counter)
    handovers: Mapping[tuple[str, str], Handover] = field(default_factory=dict)
    before: Design | None = None
    """Draws the design as a change from this one."""


def picture(design: Design, marks: Marks | None = None, centre: str = "") -> Json:
    """As the type `Picture` of session.js. A long plan is drawn only around the step `centre`."""
    marks = marks or Marks()
    before = marks.before or design
    old, new = before.rows_by_id(), design.rows_by_id()
    was, now = Graph(before.steps), Graph(design.steps)
    steps = [*nearby(design, centre), *[step for step in before.steps if step.id not in new][:MAX_DRAWN]]
    numbers = {step.id: number for number, step in enumerate(steps)}

    def described(row: Agent | Step) -> Json:
        change, note = _change(old.get(row.id), new.get(row.id))
        badges = marks.badges.get(row.id, ())
        lines = [Line(ICONS[one.tone], one.note, one.tone, 3) for one in badges]
        lines += [Line("difference", note, change)] * bool(change)
        lines += _facts(before if change == "removed" else design, row) if isinstance(row, Step) else []
        drawn = [
            {"icon": icon, "text": one_line(text, TEXT_WIDTH), "tone": tone, "rows": _rows(text, LETTERS, most)}
            for icon, text, tone, most in lines
        ]
        return {
            "id": row.id,
            "title": row.label,
            "change": change,
            "tone": badges[0].tone if badges else "plain",
            "lines": drawn,
        }

    nodes = [
        described(step) | {"agents": step.agents, "titleRows": _rows(step.label, TITLE_LETTERS, 2)} for step in steps
    ]
    edges: dict[tuple[str, str], set[str]] = defaultdict(set)
    for side, graph in (("removed", was), ("added", now)):
        for step in steps:
            for parent in graph.parents.get(step.id, ()):
                if parent in numbers:
                    edges[parent, step.id].add(side)
    heights = tuple(_height(node, marks.findings[step.id]) for node, step in zip(nodes, steps, strict=True))
    layout = lay_out(heights, tuple((numbers[source], numbers[target]) for source, target in edges))
    return {
        "size": layout.size,
        "nodeWidth": NODE_WIDTH,
        "nodes": [
            node | {"corner": corner, "height": height}
            for node, corner, height in zip(nodes, layout.corners, heights, strict=True)
        ],
        "edges": [
            {"source": source, "target": target, "change": "" if len(sides) > 1 else min(sides), **vars(route)}
            | (vars(handover) if (handover := marks.handovers.get((source, target))) else {})
            for (source, target), sides in edges.items()
            if (route := layout.routes.get((numbers[source], numbers[target])))
        ],
        "cards": [
            described(row) | {"tools": row.tools} for row in (new | old | new).values() if isinstance(row, Agent)
        ],
        "note": f"Showing {MAX_DRAWN} of {len(design.steps):,} steps. Search for any other."
        * (len(design.steps) > MAX_DRAWN),
    }


def nearby(design: Design, centre: str) -> Sequence[Step]:
    """The steps to draw: those nearest to `centre` in the graph, with ties broken by distance in plan order."""
    if len(design.steps) <= MAX_DRAWN:
        return design.steps
    graph = Graph(design.steps)
    position = {id_: index for index, id_ in enumerate(graph.steps)}
    centre = centre if centre in position else design.steps[0].id
    distance, queue = {centre: 0}, [centre]
    for id_ in queue:
        for other in graph.parents[id_] + graph.children[id_]:
            if other not in distance:
                distance[other] = distance[id_] + 1
                queue.append(other)
    nearest = sorted(
        position, key=lambda id_: (distance.get(id_, len(position)), abs(position[id_] - position[centre]))
    )
    return [graph.steps[id_] for id_ in sorted(nearest[:MAX_DRAWN], key=position.__getitem__)]


def _change(old: Agent | Step | None, new: Agent | Step | None) -> tuple[str, str]:
    if not (old and new):
        return ("added", "Added") if new else ("removed", "Removed")
    if old is new:
        return "", ""
    labels = [spec.label for name, spec in field_specs(type(new)).items() if getattr(old, name) != getattr(new, name)]
    return ("changed", f"Changed: {', '.join(labels).lower()}") if labels else ("", "")


def _facts(design: Design, step: Step) -> Iterator[Line]:
    yield from (Line("repeat", words) for words in describe_references(design, step))
    if step.attachments:
        yield Line("description", f"reads only {', '.join(step.attachments)}")
    if step.fields:
        kept = "".join(f", where {name} is {value}" for name, value in step.keep)
        yield Line("table", f"gives {', '.join(one.name for one in step.fields)}{kept}")
    yield from _first(
        [
            *(Line("rule", words) for words in step.checks.describe().values()),
            *(Line("gavel", text) for text in step.criteria),
        ]
    )
    if step is design.result_step:
        yield Line("flag", "gives the result", "accent")


def _first(demands: Sequence[Line]) -> Iterable[Line]:
    if len(demands) <= MAX_DEMANDS:
        return demands
    return [
        *demands[: MAX_DEMANDS - 1],
        Line("more_horiz", f"and {count(len(demands) - MAX_DEMANDS + 1, 'more requirement')}"),
    ]


def _rows(text: str, letters: int, most: int) -> int:
    width = sum(1 + (east_asian_width(letter) in "WF") for letter in text[: letters * most])
    return max(1, min(most, math.ceil(width / letters)))


def _height(node: Json, findings: int) -> int:
    text = TITLE_ROW * node["titleRows"] + ROW * sum(line["rows"] for line in node["lines"])
    return int(FRAME + text + FINDING * min(findings, MAX_FINDINGS) + ACTIVITY * (node["tone"] == "running"))
