/** Dragging with a mouse, a pen or a finger. Only the lawful targets light up, and only they take the drop. */

import { element, svg } from "../components/dom.js";

const THRESHOLD = 5;
const SCROLL_ZONE = 36;
const SCROLL_STEP = 12;

/**
 * Call it on `pointerdown`. A press that does not move stays a click.
 * @param {PointerEvent} start
 * @param {object} drag
 * @param {HTMLElement} drag.root gets the class `is-dragging`
 * @param {Element} drag.scroller scrolls while the pointer is near its edge
 * @param {string} [drag.label] follows the pointer. Without one, a wire does.
 * @param {() => Element[]} drag.targets asked for each frame, since a redraw may replace them
 * @param {(target: HTMLElement) => void} drag.drop
 */
export function startDrag(start, { root, scroller, label, targets, drop }) {
  if (start.button !== 0) return;
  const held = new AbortController();
  const options = { signal: held.signal, capture: true };
  const [origin, wire] = [start.target, svg("path", {})];
  const ghost = element("div", { className: label ? "canvas-ghost" : "canvas-wire" }, label || svg("svg", {}, wire));
  let [pointer, lit, isMoving] = [start, [], false];

  const under = () => document.elementFromPoint(pointer.x, pointer.y)?.closest(".is-target");
  const light = (elements) => {
    const kept = new Set(elements);
    for (const one of lit) if (!kept.has(one)) one.classList.remove("is-target", "is-over");
    lit = elements;
    for (const one of lit) one.classList.toggle("is-target", true);
    const over = under();
    for (const one of lit) one.classList.toggle("is-over", one === over);
  };
  const animate = () => {
    if (held.signal.aborted) return;
    const [{ x, y }, from, box] = [pointer, origin.getBoundingClientRect(), scroller.getBoundingClientRect()];
    const [left, top] = [from.x + from.width / 2, from.y + from.height / 2];
    if (label) ghost.style.translate = `${x + 10}px ${y + 6}px`;
    else if (origin.isConnected)
      wire.setAttribute("d", `M${left},${top} C${left},${top + 50} ${x},${y - 50} ${x},${y}`);
    const push = (at, low, high) => (Math.abs(at - high) < SCROLL_ZONE) - (at > low && at < low + SCROLL_ZONE);
    scroller.scrollBy(SCROLL_STEP * push(x, box.left, box.right), SCROLL_STEP * push(y, box.top, box.bottom));
    light(targets());
    requestAnimationFrame(animate);
  };
  const move = (event) => {
    pointer = event;
    if (isMoving || Math.hypot(event.x - start.x, event.y - start.y) < THRESHOLD) return;
    isMoving = true;
    root.classList.add("is-dragging");
    root.after(ghost);
    animate();
  };
  const end = (event) => {
    held.abort();
    if (!isMoving) return;
    if (event.type === "pointerup") pointer = event;
    const target = event.type === "pointerup" && under();
    light([]);
    ghost.remove();
    root.classList.remove("is-dragging");
    addEventListener("click", (click) => click.stopPropagation(), { capture: true, signal: AbortSignal.timeout(0) });
    if (target) drop(target);
  };
  addEventListener("pointermove", move, options);
  addEventListener("pointerup", end, options);
  addEventListener("pointercancel", end, options);
  addEventListener("keydown", (event) => event.key === "Escape" && end(event), options);
}
