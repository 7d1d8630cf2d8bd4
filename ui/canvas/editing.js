/** The canvas's editing controls: undo and redo, the shelf of things to add, and what each drag and click does. */

import { element, fill, icon, iconButton } from "../components/dom.js";
import { Commands, LISTS } from "./commands.js";
import { startDrag } from "./drag.js";
import { isUndecided, openFinding, openOwnFinding } from "./findings.js";
import { openMenu } from "./popups.js";
import { labelOf } from "./session.js";

const SHELVES = [
  ["savedAgents", "bookmark", "Saved agents: drag one to the team or onto a step"],
  ["attachments", "description", "Attachments: drag one onto a step, which then reads only those that you give it"],
  ["tools", "build", "Tools: drag one onto an agent"],
];

export class Editing {
  shownFinding = "";

  /** @param {object} canvas */
  constructor(canvas) {
    const { session } = canvas;
    Object.assign(this, { canvas, session });
    this.commands = new Commands(
      session,
      (id) => canvas.find(id),
      (id) => canvas.focus(id),
    );
    const onclick = () => this.toggleShelf(this.shelf.hidden);
    this.add = element("button", { className: "add", ariaExpanded: "false", onclick }, icon("add"), "Add");
    this.undo = iconButton("undo", "Undo", () => session.send("undo"));
    this.redo = iconButton("redo", "Redo", () => session.send("redo"));
    this.shelf = element("div", { className: "shelf", role: "group", ariaLabel: "Things to add", hidden: true });
    canvas.toolbar.append(this.add, this.undo, this.redo);
    canvas.viewport.frame.before(this.shelf);
    const status = element("div", { className: "spoken", role: "status" });
    canvas.root.append(status);
    session.announce = (kind, fields) => (status.textContent = this.describe(kind, fields));
    addEventListener(
      "keydown",
      ({ key, target }) => {
        const isLeavingPanel = key === "Escape" && target.closest(".st-key-row") && target.ariaExpanded !== "true";
        if (isLeavingPanel && canvas.root.isConnected) canvas.focus(session.selected);
      },
      true,
    );
  }

  /** A gesture in words, for a screen reader. Empty for one that moves the focus, which is read out anyway. */
  describe(kind, { target, field, value, how }) {
    if (kind !== "link")
      return { undo: "Undone", redo: "Redone", delete: "Deleted", move: "Moved", decide: "Decided" }[kind] ?? "";
    const [entry, row] = [value, target].map((id) => this.session.label(id));
    return `${LISTS[field]} of ${row}: ${how === "remove" ? "removed" : "added"} ${entry}`;
  }

  get isLocked() {
    return this.session.data.editing.isLocked;
  }

  draw() {
    const { editing } = this.session.data;
    this.add.disabled = editing.isLocked;
    this.undo.hidden = !editing.canUndo && !editing.canRedo;
    this.undo.disabled = !editing.canUndo;
    this.redo.hidden = !editing.canRedo;
    if (editing.isLocked) this.toggleShelf(false);
    const names = { ...editing, tools: Object.keys(editing.tools) };
    fill(
      this.shelf,
      SHELVES.map(([kind]) => names[kind]),
      () => this.shelves(names),
    );
    const { selected } = this.session;
    const wasClosed = !selected && this.selected && document.activeElement.matches("body, .st-key-row *");
    if (wasClosed) this.canvas.find(this.selected)?.focus({ preventScroll: true });
    this.selected = selected;
    if (editing.shownFinding !== this.shownFinding) {
      this.shownFinding = editing.shownFinding;
      const first = editing.shownFinding && this.session.findings.find(isUndecided);
      if (first) queueMicrotask(() => this.openFinding(first.id));
    }
  }

  /** @param {boolean} isOpen */
  toggleShelf(isOpen) {
    this.shelf.hidden = !isOpen;
    this.add.ariaExpanded = String(isOpen);
    if (isOpen) this.shelf.querySelector("button").focus({ preventScroll: true });
  }

  /** @param {Record<string, string[]>} names by shelf */
  shelves(names) {
    const { commands, session } = this;
    const opener = (name, label, open) =>
      element("button", { onclick: ({ currentTarget }) => open(() => currentTarget) }, icon(name), label);
    const item = (kind, picture, name) =>
      element(
        "button",
        { className: "item", dataset: { kind, name }, title: session.data.editing[kind][name] ?? name },
        icon(picture),
        element("span", { dir: "auto" }, name),
      );
    return [
      opener("account_tree", "New step", (anchor) => commands.addStep(anchor, {})),
      opener("person_add", "New agent", (anchor) => commands.addAgent(anchor)),
      opener("add_comment", "Your own finding", (anchor) => openOwnFinding(session, anchor, "")),
      ...SHELVES.filter(([kind]) => names[kind].length).flatMap(([kind, picture, heading]) => [
        element("p", { className: "faint" }, heading),
        ...names[kind].map((name) => item(kind, picture, name)),
      ]),
    ];
  }

  /** @param {number} id */
  openFinding(id) {
    const { canvas, session } = this;
    const reveal = (finding) => {
      if (finding.target) canvas.focus(finding.target);
      const anchor = () => canvas.find(finding.target || `finding ${finding.id}`) ?? canvas.toolbar;
      anchor().scrollIntoView({ block: "nearest", inline: "nearest" });
      return anchor;
    };
    const finding = session.findings.find((one) => one.id === id);
    if (finding) openFinding(session, finding, reveal);
  }

  /** The rows that a tool or an attachment can be given to. @param {string} field @param {string} name */
  takers(field, name) {
    return (field === "tools" ? this.session.agents : this.session.steps).filter((row) => !row[field].includes(name));
  }

  /** Where an agent can be dropped: on a step to do it, or to join its author. @param {string} [id] */
  zones(id) {
    return this.session.steps.flatMap((step) => {
      const [does, reviews] = this.canvas.find(step.id)?.querySelector(".zones")?.children ?? [];
      const isAuthor = id && step.agents[0] === id;
      return [!isAuthor && does, step.agents.length && !step.agents.includes(id) && reviews].filter(Boolean);
    });
  }

  /** @param {PointerEvent} event @returns {boolean} whether it may begin a drag */
  onPointerDown(event) {
    const { canvas, commands, session } = this;
    const { target } = event;
    const row = session.row(target.closest(".node, .card")?.dataset.id);
    const { kind, name } = target.closest(".item")?.dataset ?? {};
    const idOf = (dropped) => dropped.closest(".node, .card").dataset.id;
    const boxes = (rows) => rows.map(({ id }) => canvas.find(id)).filter(Boolean);
    const assign = (zone, agent) => commands.link(idOf(zone), "agents", agent, zone.dataset.how);
    let drag;
    if (this.isLocked) return false;
    if (row && target.closest(".port")) {
      const lawful = session.connectable(row, true);
      drag = { targets: () => boxes(lawful), drop: (node) => commands.link(idOf(node), "needs", row.id) };
    } else if (row && target.closest(".card") && !target.closest("button")) {
      drag = { label: labelOf(row), targets: () => this.zones(row.id), drop: (zone) => assign(zone, row.id) };
    } else if (kind === "savedAgents") {
      const drop = (place) => {
        const added = session.send("add_saved_agent", { text: name });
        if (place !== canvas.team) assign(place, added);
      };
      drag = { label: name, targets: () => [canvas.team, ...this.zones()], drop };
    } else if (kind) {
      drag = {
        label: name,
        targets: () => boxes(this.takers(kind, name)),
        drop: (box) => commands.link(idOf(box), kind, name),
      };
    }
    if (drag) startDrag(event, { root: canvas.root, scroller: canvas.viewport.frame, ...drag });
    return Boolean(drag);
  }

  /** @param {MouseEvent} event @returns {boolean} whether it was handled */
  onClick({ target, detail }) {
    const { canvas, commands } = this;
    const { id } = target.closest(".node, .card")?.dataset ?? {};
    const [strip, item, edgeButton] = [".finding", ".item", ".edge-buttons button"].map((one) => target.closest(one));
    if (strip) this.openFinding(Number(strip.dataset.finding));
    else if (this.isLocked) return false;
    else if (item) detail < 2 && this.offer(item);
    else if (target.closest(".more")) commands.openMenu(id);
    else if (target.closest(".port")) commands.addStep(() => canvas.find(id), { after: id });
    else if (detail === 2 && this.session.row(id)) commands.rename(id);
    else if (edgeButton) {
      const [after, before] = JSON.parse(edgeButton.closest(".edge").dataset.id);
      if (edgeButton.value === "insert")
        commands.addStep(() => (edgeButton.isConnected ? edgeButton : null), { after, before });
      else if (detail < 2) commands.link(before, "needs", after, "remove");
    } else return false;
    return true;
  }

  /** What a click or a key does with an item of the shelf, in place of a drag. @param {HTMLElement} item */
  offer(item) {
    const { kind, name } = item.dataset;
    if (kind === "savedAgents") return this.commands.add("add_saved_agent", { text: name });
    const give = (row) => ({ label: labelOf(row), run: () => this.commands.link(row.id, kind, name) });
    openMenu(
      () => item,
      `Give ${name} to`,
      () => this.takers(kind, name).map(give),
    );
  }

  /** @param {KeyboardEvent} event @param {string} [id] the row with the focus @returns {boolean} whether handled */
  onKey(event, id) {
    if (event.key === "Escape" && this.shelf.contains(event.target)) {
      this.toggleShelf(false);
      this.add.focus();
      return true;
    }
    if (this.isLocked) return false;
    if (!this.session.row(id) || !["Enter", "ContextMenu"].includes(event.key)) return this.commands.press(event, id);
    this.commands.openMenu(id);
    return true;
  }
}
