/** The canvas: the team as a row of cards over the plan, with selection, search, pan and zoom. */

import { element, iconButton, reconcile } from "../components/dom.js";
import { drawCard, drawEdge, drawLooseFinding, drawNode, edgeId, foreseenPicture } from "./drawing.js";
import { Editing } from "./editing.js";
import { openMenu } from "./popups.js";
import { labelOf, sessionOf } from "./session.js";
import { Viewport } from "./viewport.js";

const ZOOM_STEP = 1.25;
const SEARCHED_FROM = 7;
const HINT = "Drag ⊕ to another step to connect them, and an agent onto a step. Enter lists a step's actions.";

class Canvas {
  /** @type {Map<string, HTMLElement>} nodes and cards by id */ boxes = new Map();
  /** @type {Editing | undefined} */ editing;
  revealed = "";
  awaited = "";

  constructor(session) {
    this.session = session;
    const viewport = new Viewport();
    this.viewport = viewport;
    this.team = element("div", { className: "team", role: "group", ariaLabel: "Team" });
    this.toolbar = element("div", { className: "toolbar" });
    this.top = element("div", { className: "top" }, this.team, this.toolbar);
    this.edges = element("div");
    this.nodes = element("div", { role: "group", ariaLabel: "Plan" });
    viewport.world.append(this.edges, this.nodes);
    this.search = iconButton("search", "Find a step", () => this.openSearch());
    this.controls = element(
      "div",
      { className: "controls" },
      this.search,
      iconButton("remove", "Zoom out", () => viewport.zoom(1 / ZOOM_STEP)),
      iconButton("fit_screen", "Fit the plan", () => viewport.fit()),
      iconButton("add", "Zoom in", () => viewport.zoom(ZOOM_STEP)),
    );
    this.note = element("div", { className: "note faint" });
    this.body = element("div", { className: "body" }, viewport.frame, this.note, this.controls);
    this.root = element("div", { className: "canvas", role: "application", ariaLabel: "Canvas" }, this.top, this.body);
    this.note.id = `note of ${session.key}`.replaceAll(" ", "-");
    this.root.setAttribute("aria-describedby", this.note.id);
    this.root.onpointerdown = (event) => this.onPointerDown(event);
    this.root.onclick = (event) => this.onClick(event);
    this.root.onkeydown = (event) => this.onKey(event);
  }

  draw() {
    const { session } = this;
    const { editing } = session.data;
    if (editing) this.editing ??= new Editing(this);
    const picture = foreseenPicture(session);
    this.picture = picture;
    const isEditable = editing?.isLocked === false;
    const findings = Map.groupBy(session.findings, (finding) => finding.target);
    const context = ({ id }) => ({ isEditable, findings: findings.get(id) ?? [], isSelected: id === session.selected });
    const titles = new Map(picture.nodes.map((node) => [node.id, node.title]));
    const edgesInto = Map.groupBy(picture.edges, (edge) => edge.target);
    const loose = (findings.get("") ?? []).map((finding) => ({ id: `finding ${finding.id}`, finding }));

    this.boxes.clear();
    this.drawBoxes(this.team, "card", editing ? [...picture.cards, ...loose] : [], (box, card, number) => {
      box.classList.toggle("loose", "finding" in card);
      if (card.finding) drawLooseFinding(box, card.finding);
      else drawCard(box, card, number, context(card));
    });
    this.drawBoxes(this.nodes, "node", picture.nodes, (box, node) => {
      const inputs = (edgesInto.get(node.id) ?? [])
        .filter((edge) => edge.change !== "removed")
        .map((edge) => titles.get(edge.source));
      drawNode(box, node, { ...context(node), picture, inputs, activity: session.live.activity?.[node.id] });
    });
    reconcile(
      this.edges,
      picture.edges.map((edge) => ({ ...edge, id: edgeId(edge) })),
      {
        create: () => element("div", { className: "edge" }),
        update: (box, edge) => {
          const ends = [edge.source, edge.target];
          const names = ends.map((id) => titles.get(id));
          drawEdge(box, edge, names, ends.includes(session.selected), isEditable);
        },
      },
    );
    this.top.hidden = !editing;
    this.search.hidden = session.steps.length < SEARCHED_FROM;
    this.controls.hidden = !picture.nodes.length;
    const empty = isEditable
      ? "There is no step yet. Press Add, or let the Planner draft them."
      : "The steps appear here as the Planner writes them.";
    this.note.textContent = picture.note || (!picture.nodes.length ? empty : isEditable ? HINT : "");
    this.body.classList.toggle("is-empty", !picture.nodes.length);
    this.editing?.draw();
    if (String(picture.size) !== String(this.viewport.size)) this.viewport.resize(picture.size);
    this.revealSelected();
    if (this.find(this.awaited)) this.focus(this.awaited);
  }

  /** One box of each group takes Tab, and the arrows lead to the others. */
  drawBoxes(parent, className, items, draw) {
    const { session } = this;
    const entry = items.find(({ id }) => id === session.selected) ?? items[0];
    reconcile(parent, items, {
      resolve: (id) => session.resolve(id),
      create: () => element("div", { className, role: "group", tabIndex: -1 }),
      update: (box, item, index) => {
        this.boxes.set(item.id, box);
        if (box.tabIndex !== (item === entry ? 0 : -1)) box.tabIndex = item === entry ? 0 : -1;
        draw(box, item, index);
      },
    });
  }

  /** Scrolls to the selected step when the selection changes or the step moves, and leaves the user's panning alone. */
  revealSelected() {
    const node = this.picture.nodes.find(({ id }) => id === this.session.selected);
    const place = node ? `${node.id} ${node.corner}` : "";
    if (node && place !== this.revealed) this.viewport.reveal(node.corner, this.picture.nodeWidth, node.height);
    this.revealed = place;
  }

  /** @param {string} id @returns {HTMLElement | null} */
  find(id) {
    return this.boxes.get(this.session.resolve(id)) ?? null;
  }

  /** @param {string} id */
  focus(id) {
    const box = this.find(id);
    this.awaited = box ? "" : id; // of a long plan, a step is drawn only once it is selected
    if (!id) this.editing.add.focus({ preventScroll: true });
    if (!box?.matches(".loose")) this.session.select(id);
    this.revealed = "";
    this.revealSelected();
    box?.focus({ preventScroll: box.matches(".node") });
  }

  openSearch() {
    const rows = [...this.session.steps, ...this.session.agents];
    const options = rows.map((row) => ({ label: labelOf(row), run: () => this.focus(row.id) }));
    openMenu(
      () => this.controls,
      "Find a step",
      () => options,
    );
  }

  /** @param {PointerEvent} event */
  onPointerDown(event) {
    this.pressed = event;
    const isOnBackground = event.target.closest(".frame") && !event.target.closest(".node, button");
    const isOnScrollbar = event.target === this.viewport.frame && event.offsetX > event.target.clientWidth;
    if (!this.editing?.onPointerDown(event) && isOnBackground && !isOnScrollbar) this.viewport.pan(event);
  }

  /** @param {MouseEvent} event */
  onClick(event) {
    const { target } = event;
    const [box, edge] = [target.closest(".node, .card"), target.closest(".edge")];
    for (const one of this.edges.children) one.classList.toggle("is-picked", one === edge);
    if (this.editing?.onClick(event)) return;
    const hasPanned = Math.hypot(event.x - this.pressed?.x, event.y - this.pressed?.y) > 5;
    if (box) this.focus(box.dataset.id);
    else if (target.closest(".handover")) this.focus(JSON.parse(edge.dataset.id)[1]);
    else if (this.editing && target.closest(".frame") && !edge && !hasPanned) this.session.select("");
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { key, target } = event;
    const id = target.matches(".node, .card") ? target.dataset.id : undefined;
    const isPlain = !event.ctrlKey && !event.metaKey && !event.altKey;
    const { viewport } = this;
    const act = {
      "+": () => viewport.zoom(ZOOM_STEP),
      "=": () => viewport.zoom(ZOOM_STEP),
      "-": () => viewport.zoom(1 / ZOOM_STEP),
      0: () => viewport.fit(),
      "/": () => this.openSearch(),
      " ": id && (() => this.focus(id)),
      Enter: id && (() => this.focus(id)),
      Escape: this.editing && (() => this.session.select("")),
    }[key];
    if (id && isPlain && key.startsWith("Arrow")) this.focus(this.neighbour(target, key) ?? id);
    else if (!this.editing?.onKey(event, id)) {
      if (!isPlain || !act) return;
      act();
    }
    event.preventDefault();
    event.stopPropagation();
  }

  /** The nearest node or card in an arrow's direction. @param {HTMLElement} box @param {string} key */
  neighbour(box, key) {
    const sign = key === "ArrowDown" || key === "ArrowRight" ? 1 : -1;
    if (box.matches(".card")) return (sign > 0 ? box.nextElementSibling : box.previousElementSibling)?.dataset.id;
    const axis = key === "ArrowDown" || key === "ArrowUp" ? 1 : 0;
    const centre = ({ corner, height }) => [corner[0], corner[1] + height / 2];
    const from = centre(this.picture.nodes.find(({ id }) => id === box.dataset.id));
    const distances = this.picture.nodes.map((node) => {
      const [along, across] = [axis, 1 - axis].map((one) => centre(node)[one] - from[one]);
      return { id: node.id, along: sign * along, cost: Math.abs(along) + Math.abs(across) * (axis ? 0.1 : 10) };
    });
    return distances.filter(({ along }) => along > 1).sort((one, other) => one.cost - other.cost)[0]?.id;
  }
}

/**
 * @param {{data: import("./session.js").Data, parentElement: HTMLElement,
 *   setStateValue: (name: string, value: unknown) => void}} component
 */
export default function ({ data, parentElement, setStateValue }) {
  const session = sessionOf(data.key);
  session.canvas ??= new Canvas(session);
  session.views.add(session.canvas);
  const isNew = session.canvas.root.parentNode !== parentElement;
  if (isNew) parentElement.append(session.canvas.root);
  session.receive(data, setStateValue, isNew);
}
