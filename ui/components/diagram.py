"""The plan as a clickable diagram: each step's agents and status, and the data flow between steps."""

import html
import textwrap
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

import graphviz
import streamlit as st

from autoagents_studio.core.text.strings import count, one_line
from autoagents_studio.core.views import Design, Graph, Step

Tone = Literal["plain", "running", "waiting", "done", "kept", "redo", "warning", "failed", "blocked"]

MAX_DRAWN = 60
MAX_ABREAST = 3
LINE_WIDTH = 22
FOR_EACH = {"": "", "attachments": "For each attachment", "parts": "For each part"}
# Streamlit draws the chart later and on its own, so the script listens on the frame and waits for the nodes.
SCRIPT = """
export default function ({ data, parentElement, setTriggerValue }) {
  const frame = parentElement.closest(".st-key-diagram");
  const nameOf = (node) => node?.querySelector("title")?.textContent;
  frame.onclick = (event) => {
    const step = data.steps[nameOf(event.target.closest(".node"))];
    if (step === undefined) return;
    window.pickedStep = step;
    setTriggerValue("picked", step);
  };
  // Tables above the step are laid out late, so keep it scrolled into view until the user interacts.
  if (window.pickedStep === data.selected) {
    window.pickedStep = undefined;
    let place;
    const keeping = setInterval(() => {
      const opened = document.querySelector("[data-test-script-state=notRunning] .st-key-opened-step");
      if (!opened) return;
      const [box, page] = [opened, opened.closest(".block-container")].map((one) => one.getBoundingClientRect());
      const now = [box.top - page.top, box.height].map(Math.round).join();
      if (now !== place) opened.scrollIntoView({ block: "nearest" });
      place = now;
    }, 100);
    const stop = () => clearInterval(keeping);
    for (const type of ["wheel", "pointerdown", "keydown"]) addEventListener(type, stop, { once: true, capture: true });
    setTimeout(stop, 20_000);
  }
  const reveal = () => {
    const node = [...frame.querySelectorAll(".node")].find((one) => data.steps[nameOf(one)] === data.selected);
    if (!node?.querySelector('[stroke-width="2.4"]') || frame.dataset.revealed === data.selected) return;
    frame.dataset.revealed = data.selected;
    const [inner, outer] = [node, frame].map((element) => element.getBoundingClientRect());
    if (inner.top < outer.top || inner.bottom > outer.bottom) {
      frame.scrollBy(0, (inner.top + inner.bottom - outer.top - outer.bottom) / 2);
    }
  };
  // The chart's renderer prepares an animation that is never shown, and for fifty steps that takes seconds.
  const disableAnimation = () => {
    frame.querySelector(".stGraphVizChart")?.__graphviz__?.options({ tweenPaths: false, tweenShapes: false });
  };
  frame.watcher?.disconnect();
  frame.watcher = new MutationObserver(() => {
    disableAnimation();
    requestAnimationFrame(reveal);
  });
  frame.watcher.observe(frame, { subtree: true, childList: true, attributeFilter: ["stroke-width"] });
  disableAnimation();
  reveal();
}
"""
KEY = "diagram-clicks"
OPENED = "opened-step"
"""The key of the container that a click scrolls to."""


@dataclass(frozen=True)
class Badge:
    tone: Tone
    note: str = ""
    """Shown in the step's box. Defaults to the tone's name, so that colour is never the only signal."""


# Each tone's (ink, fill) colours, each as (light theme, dark theme).
TONES: dict[Tone, tuple[tuple[str, str], tuple[str, str]]] = {
    "plain": (("#8b8fa3", "#6b7089"), ("#ffffff", "#1e202b")),
    "running": (("#1d4ed8", "#8ab4ff"), ("#e6eeff", "#172747")),
    "waiting": (("#7e22ce", "#d2a8ff"), ("#f5ebff", "#2c1d42")),
    "done": (("#15703a", "#6fd694"), ("#e6f6ec", "#142f20")),
    "kept": (("#0f6b66", "#63d3c7"), ("#e4f5f3", "#122e2d")),
    "redo": (("#1d4ed8", "#8ab4ff"), ("#ffffff", "#1e202b")),
    "warning": (("#92560a", "#f2c265"), ("#fff6e0", "#352a12")),
    "failed": (("#b91c1c", "#ff9a9a"), ("#fdecec", "#3b1a1d")),
    "blocked": (("#5f6377", "#9da1b5"), ("#eeeef2", "#191a22")),
}
TEXT, FAINT, ACCENT = ("#1f2233", "#e6e7ee"), ("#5f6377", "#a9adc0"), ("#4f46e5", "#a5a8fc")


def diagram(
    design: Design, badges: Mapping[str, Badge], selected: str = "", on_pick: Callable[[str], object] | None = None
) -> None:
    """Draws the plan. `on_pick` is called with the id of the step that the user clicks."""
    steps = nearby(design, selected or next((id_ for id_, badge in badges.items() if badge.tone != "plain"), ""))
    source = _source(design, steps, badges, selected, st.context.theme.type == "dark")
    nodes = _nodes(design)
    drawn = {nodes[step.id]: step.id for step in steps}
    with _clickable_frame(drawn, selected, on_pick) if on_pick else st.container(horizontal_alignment="center"):
        st.graphviz_chart(source, alt="The plan: each step with its agents, and arrows to the steps that use it")
    if len(steps) < len(design.steps):
        st.caption(f"Showing {len(steps)} of {len(design.steps):,} steps. Select a step to see those around it.")


def dot(design: Design, badges: Mapping[str, Badge], selected: str = "", dark: bool = False) -> str:
    """The Graphviz source of the whole plan, however long."""
    return _source(design, design.steps, badges, selected, dark)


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


def _source(design: Design, steps: Sequence[Step], badges: Mapping[str, Badge], selected: str, dark: bool) -> str:
    picture = graphviz.Digraph(
        graph_attr={"bgcolor": "transparent", "nodesep": "0.18", "ranksep": "0.3", "pad": "0.08", "tooltip": " "},
        node_attr={"shape": "box", "fontname": "Arial", "fontsize": "10", "margin": "0.1,0.06"},
        edge_attr={"color": TONES["plain"][0][dark], "arrowsize": "0.6"},
    )
    graph = Graph(steps)
    levels = _levels(graph)
    numbers = {step.id: number for number, step in enumerate(design.steps, 1)}
    nodes = _nodes(design)
    first_at = {level: id_ for id_, level in reversed(levels.items())}
    for step in graph.steps.values():
        badge, chosen = badges.get(step.id, Badge("plain")), step.id == selected
        ink, fill = (colour[dark] for colour in TONES[badge.tone])
        picture.node(
            nodes[step.id],
            _label(design, step, numbers[step.id], badge, chosen, dark),
            style="rounded,filled" + (",dashed" if badge.tone in ("redo", "blocked") else ""),
            color=ACCENT[dark] if chosen else ink,
            fillcolor=fill,
            penwidth="2.4" if chosen else "1",
            peripheries="2" if len(step.agents) > 1 else "1",
            tooltip=_tooltip(step.instruction),
        )
        for parent in graph.parents[step.id]:
            drop = levels[step.id] - levels[parent]
            edge_style = {"color": ACCENT[dark], "penwidth": "1.5"} if selected in (parent, step.id) else {}
            flow = _tooltip(step.inputs or graph.steps[parent].expected_output)
            picture.edge(nodes[parent], nodes[step.id], minlen=str(max(1, drop)), tooltip=flow, **edge_style)
        if levels[step.id] and not graph.parents[step.id]:
            picture.edge(nodes[first_at[levels[step.id] - 1]], nodes[step.id], style="invis")
    return str(picture.source)


def _nodes(design: Design) -> dict[str, str]:
    """Generated node names by step id, since Graphviz treats some characters in an id specially."""
    return {step.id: f"n{number}" for number, step in enumerate(design.steps, 1)}


def _levels(graph: Graph) -> dict[str, int]:
    """Each step's row. Row width is limited, since a wide row would shrink the diagram until it is unreadable."""
    levels: dict[str, int] = {}
    taken: Counter[int] = Counter()
    for step in graph.ordered():
        level = max((levels[parent] + 1 for parent in graph.parents[step.id] if parent in levels), default=0)
        while taken[level] >= MAX_ABREAST:
            level += 1
        levels[step.id] = level
        taken[level] += 1
    return levels


def _label(design: Design, step: Step, number: int, badge: Badge, chosen: bool, dark: bool) -> str:
    word, ink = ("", FAINT) if badge.tone == "plain" else (badge.tone.capitalize(), TONES[badge.tone][0])
    who = " + ".join(agent.label for agent in design.agents_of(step)) or "Nobody yet"
    parts = [
        _lines(f"{number}. {step.label}", 2, TEXT[dark], 10, bold=True),
        _lines(f"Together: {who}" if len(step.agents) > 1 else who, 3, FAINT[dark], 9),
        _lines(f"Takes: {step.inputs}" if chosen and step.inputs.strip() else "", 3, FAINT[dark], 9),
        _lines(f"Reads: {', '.join(step.attachments)}" if step.attachments else "", 2, FAINT[dark], 9),
        _lines(f"{count(len(step.checks.chosen()), 'check')} by code" if step.checks else "", 1, FAINT[dark], 9),
        _lines(FOR_EACH.get(step.for_each, f"For each of {step.for_each}"), 2, ACCENT[dark], 9),
        _lines(f"Only when {step.when}" if step.when else "", 2, ACCENT[dark], 9),
        _lines(f"Returns: {', '.join(field.name for field in step.fields)}" if step.fields else "", 2, FAINT[dark], 9),
        _lines("Gives the result" if number == len(design.steps) else "", 1, ACCENT[dark], 9),
        _lines(badge.note or word, 3, ink[dark], 9, bold=True),
    ]
    rows = "".join(row for part in parts for row in part)
    return f'<<table border="0" cellspacing="0" cellpadding="1" width="104">{rows}</table>>'


def _lines(text: str, max_lines: int, colour: str, size: int, bold: bool = False) -> list[str]:
    lines = textwrap.wrap(_plain(text, 200), LINE_WIDTH, max_lines=max_lines, placeholder="…")
    shown = (html.escape(line).replace("\\", "\\\\") for line in lines)
    face = "<b>{}</b>" if bold else "{}"
    return [
        f'<tr><td align="left"><font color="{colour}" point-size="{size}">{face.format(line)}</font></td></tr>'
        for line in shown
    ]


def _tooltip(text: str) -> str:
    return str(graphviz.escape(html.escape(_plain(text, 200)))) or " "


def _plain(text: str, width: int) -> str:
    """One line without control characters, since Graphviz parses labels as XML."""
    line = one_line(text, width)
    return line if line.isprintable() else "".join(filter(str.isprintable, line))


@contextmanager
def _clickable_frame(steps: Mapping[str, str], selected: str, on_pick: Callable[[str], object]) -> Iterator[None]:
    """Makes the chart inside clickable, and keeps the open step in view. One per page. `steps`: step ids by node."""

    def pick() -> None:
        if (step := st.session_state[KEY].get("picked")) in steps.values():
            on_pick(step)

    with st.container(key="diagram", horizontal_alignment="center", gap=None):
        listener = st.components.v2.component("diagram_frame", js=SCRIPT, isolate_styles=False)
        listener(key=KEY, data={"steps": steps, "selected": selected}, on_picked_change=pick)
        yield
