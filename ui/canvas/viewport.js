/** A scrolling frame around the diagram, with zoom. It keeps the diagram fitted until the user zooms. */

import { element } from "../components/dom.js";

const MARGIN = 28;
const [SMALLEST, READABLE, LARGEST] = [0.05, 0.72, 2];

export class Viewport {
  scale = 1;
  size = [0, 0];
  /** The smallest scale that fitting may choose, or 0 while it is off. */
  floor = READABLE;

  constructor() {
    this.world = element("div", { className: "world" });
    this.sizer = element("div", { className: "sizer" }, this.world);
    this.frame = element("div", { className: "frame", tabIndex: -1 }, this.sizer);
    this.frame.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    new ResizeObserver(() => this.resize(this.size)).observe(this.frame, { box: "border-box" });
  }

  /** @param {[number, number]} size the diagram's */
  resize(size) {
    const { frame } = this;
    const isNewWidth = size[0] !== this.size[0] || !this.sizer.style.width;
    this.size = size;
    if (!frame.offsetWidth) return;
    const fitted = Math.min(frame.offsetWidth / (size[0] + 2 * MARGIN), frame.offsetHeight / (size[1] + 3 * MARGIN));
    this.setScale(this.floor ? Math.min(1, Math.max(this.floor, fitted - 0.01)) : this.scale);
    if (isNewWidth && this.floor) frame.scrollLeft = (frame.scrollWidth - frame.clientWidth) / 2;
    if (this.followed) this.reveal(...this.followed);
  }

  fit() {
    this.floor = SMALLEST;
    this.resize(this.size);
  }

  /** Zooms about a point of the screen, by default the frame's centre. @param {number} factor */
  zoom(factor, point) {
    const [frame, before] = [this.frame, this.sizer].map((one) => one.getBoundingClientRect());
    const [x, y] = point ?? [frame.x + frame.width / 2, frame.y + frame.height / 2];
    this.floor = 0;
    this.setScale(Math.min(LARGEST, Math.max(SMALLEST, this.scale * factor)));
    const after = this.sizer.getBoundingClientRect();
    const grown = after.width / before.width;
    this.frame.scrollBy(after.x + (x - before.x) * grown - x, after.y + (y - before.y) * grown - y);
  }

  /** Scrolls just enough to show a box of the diagram. One that is asked for too early is shown once it can be. */
  reveal([x, y], width, height) {
    const { frame, sizer, scale } = this;
    this.followed = frame.offsetWidth ? null : [[x, y], width, height];
    const within = (at, start, length, view) => {
      const [first, last] = [start * scale, (start + length + 3 * MARGIN) * scale];
      return Math.min(first, Math.max(at, last - view));
    };
    frame.scrollLeft = sizer.offsetLeft + within(frame.scrollLeft, x, width, frame.clientWidth);
    frame.scrollTop = sizer.offsetTop + within(frame.scrollTop, y, height, frame.clientHeight);
  }

  /** Pans with the mouse. A finger scrolls the frame by itself. @param {PointerEvent} start */
  pan(start) {
    if (start.pointerType !== "mouse") return;
    const [{ frame }, held] = [this, new AbortController()];
    const [left, top] = [frame.scrollLeft + start.x, frame.scrollTop + start.y];
    addEventListener("pointermove", ({ x, y }) => frame.scrollTo(left - x, top - y), { signal: held.signal });
    addEventListener("pointerup", () => held.abort(), { signal: held.signal });
  }

  /** @param {WheelEvent} event a pinch arrives as one with Ctrl */
  onWheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.zoom(Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 150), [event.x, event.y]);
  }

  /** @param {number} scale */
  setScale(scale) {
    this.scale = scale;
    this.sizer.style.width = `${(this.size[0] + 2 * MARGIN) * scale}px`;
    this.sizer.style.height = `${(this.size[1] + 3 * MARGIN) * scale}px`;
    this.world.style.transform = `scale(${scale}) translate(${MARGIN}px, ${MARGIN}px)`;
  }
}
