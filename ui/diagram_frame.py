"""What makes a diagram a control: a click on a step opens it, and the open step is kept in sight."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

import streamlit as st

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
  // Tables above the step take their height late, so it is kept in sight until the person does something.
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
  const keepStill = () => {
    frame.querySelector(".stGraphVizChart")?.__graphviz__?.options({ tweenPaths: false, tweenShapes: false });
  };
  frame.watcher?.disconnect();
  frame.watcher = new MutationObserver(() => {
    keepStill();
    requestAnimationFrame(reveal);
  });
  frame.watcher.observe(frame, { subtree: true, childList: true, attributeFilter: ["stroke-width"] });
  keepStill();
  reveal();
}
"""
KEY = "diagram-clicks"
OPENED = "opened-step"
"""The key of the container that a click scrolls to."""


@contextmanager
def frame(steps: Mapping[str, str], selected: str, on_pick: Callable[[str], object]) -> Iterator[None]:
    """At most one on a page. `steps` gives the step that each node of the chart stands for."""

    def pick() -> None:
        if (step := st.session_state[KEY].get("picked")) in steps.values():
            on_pick(step)

    with st.container(key="diagram", horizontal_alignment="center", gap=None):
        listener = st.components.v2.component("diagram_frame", js=SCRIPT, isolate_styles=False)
        listener(key=KEY, data={"steps": steps, "selected": selected}, on_picked_change=pick)
        yield
