/**
 * The Team and Plan tables. A text cell is editable in place and keeps its element for as long as its row exists, so
 * keys always land where the user sees the caret, however late the server answers.
 *
 * @typedef {import("../canvas/session.js").Row} Row
 * @typedef {{name: string, title: string, noun: string, rows: string, add: string, columns: Record<string, string>}} Spec
 */

import { Commands, LISTS } from "../canvas/commands.js";
import { startDrag } from "../canvas/drag.js";
import { labelOf, sessionOf } from "../canvas/session.js";
import { element, fill, icon, reconcile } from "../components/dom.js";

/** @type {Spec[]} */
const TABLES = [
  {
    name: "team",
    title: "Team",
    noun: "agent",
    rows: "agents",
    add: "add_agent",
    columns: { name: "Name", goal: "Goal", profile: "Profile", tools: "Tools", model: "Model" },
  },
  {
    name: "plan",
    title: "Plan",
    noun: "step",
    rows: "steps",
    add: "add_step",
    columns: {
      title: "Title",
      instruction: "Instruction",
      agents: "Agents",
      needs: "Input steps",
      expected_output: "Expected output",
    },
  },
];
const PROSE = ["instruction", "expected_output", "goal", "profile"];

/** @param {HTMLElement} cell */
function enter(cell) {
  cell.focus();
  if (cell.isContentEditable) getSelection().selectAllChildren(cell);
}

/** Whether typing would replace all of the cell, as it does on arrival. @param {HTMLElement} cell */
function isUntouched(cell) {
  return (
    cell.typed === undefined && (!cell.isContentEditable || String(getSelection()).trim() === cell.textContent.trim())
  );
}

/** The nearest ancestor that scrolls. @param {Element} inner @returns {Element} */
function scrollerOf({ parentElement: outer }) {
  return !outer.parentElement || getComputedStyle(outer).overflowY === "auto" ? outer : scrollerOf(outer);
}

class Table {
  /** @param {object} session @param {Spec} spec */
  constructor(session, spec) {
    Object.assign(this, { session, spec, fields: Object.keys(spec.columns) });
    const first = (id) => this.cell(this.rowElement(id), this.fields[0]);
    this.commands = new Commands(
      session,
      (id) => this.rowElement(id)?.querySelector(".handle") ?? null,
      (id) => enter(first(id) ?? this.blank),
    );
    const headers = ["#", ...Object.values(spec.columns)].map((label) =>
      element("div", { role: "columnheader" }, label),
    );
    this.body = element("div", { role: "rowgroup" });
    this.blank = this.textCell(this.fields[0]);
    this.blank.ariaLabel = `New ${spec.noun}`;
    this.blank.dataset.placeholder = `Type a new ${spec.noun} here, or paste rows from a spreadsheet`;
    this.root = element(
      "div",
      { role: "table", className: spec.name, ariaLabel: spec.title },
      element("div", { role: "row", className: "row head" }, ...headers),
      this.body,
      element(
        "div",
        { role: "row", className: "row blank" },
        element("div", { role: "cell" }, icon("add")),
        element("div", { role: "cell" }, this.blank),
      ),
    );
    for (const type of ["input", "keydown", "focusin", "focusout", "paste", "click", "pointerdown"]) {
      this.root.addEventListener(type, (event) => this[type](event));
    }
    addEventListener(
      "pagehide",
      () => this.root.contains(document.activeElement) && this.commit(document.activeElement),
    );
  }

  /** @returns {Row[]} */
  get rows() {
    return this.session[this.spec.rows];
  }

  /** @param {string} id */
  rowElement(id) {
    return [...this.body.children].find((row) => row.dataset.id === this.session.resolve(id));
  }

  /** @param {HTMLElement | undefined} row @param {string} field */
  cell(row, field) {
    return row?.querySelector(`[data-field="${field}"]`);
  }

  /** @param {string} field */
  textCell(field) {
    const editable = {
      contentEditable: "plaintext-only",
      role: "textbox",
      dir: "auto",
      spellcheck: PROSE.includes(field),
    };
    return element("div", { ...editable, className: "text", dataset: { field } });
  }

  createRow() {
    const cells = this.fields.map((field) =>
      field in LISTS
        ? element("button", { className: "list", ariaHasPopup: "listbox", dataset: { field } })
        : this.textCell(field),
    );
    const handle = element("button", { className: "handle", dataset: { field: "handle" } });
    const row = element(
      "div",
      { role: "row", className: "row" },
      ...[handle, ...cells].map((one) => element("div", { role: "cell" }, one)),
    );
    for (const cell of cells) cell.parentNode.dataset.label = this.spec.columns[cell.dataset.field];
    row.append(element("div", { role: "cell", className: "errors" }));
    return Object.assign(row, { handle, cells });
  }

  draw() {
    const { session } = this;
    const labels = new Map([...session.agents, ...session.steps].map((row) => [row.id, labelOf(row)]));
    reconcile(this.body, this.rows, {
      resolve: (id) => session.resolve(id),
      create: () => this.createRow(),
      remove: (row) => row.cells.forEach((cell) => void this.commit(cell)),
      update: (box, row, index) => {
        const names = (field) => row[field].map((value) => (field === "tools" ? value : (labels.get(value) ?? value)));
        const values = this.fields.map((field) => (field in LISTS ? names(field) : (row[field] ?? "")));
        const shown = JSON.stringify([values, index, row.errors, row.id === session.selected]);
        if (box.shown === shown) return;
        Object.assign(box, { shown, ariaCurrent: String(row.id === session.selected) });
        box.handle.ariaLabel = `Actions for row ${index + 1}, ${labelOf(row)}`;
        fill(box.handle, index, () => [icon("drag_indicator"), String(index + 1)]);
        box.lastChild.textContent = row.errors.join(" ");
        for (const [at, cell] of box.cells.entries()) this.drawCell(cell, values[at], row);
      },
    });
  }

  /** @param {HTMLElement} cell @param {string | string[]} value @param {Row} row */
  drawCell(cell, value, row) {
    const { field } = cell.dataset;
    cell.ariaLabel = `${this.spec.columns[field]} of ${labelOf(row)}${field in LISTS ? `: ${value.join(", ") || "none"}` : ""}`;
    if (field === "title") cell.dataset.placeholder = labelOf(row);
    if (field in LISTS) return fill(cell, value, () => value.map((name) => element("span", { dir: "auto" }, name)));
    cell.stored = value;
    if (cell.typed === undefined) this.showStored(cell);
  }

  /** @param {HTMLElement} cell */
  showStored(cell) {
    cell.typed = undefined;
    if (cell.textContent === (cell.stored ?? "")) return;
    cell.textContent = cell.stored ?? "";
    if (cell === document.activeElement) getSelection().selectAllChildren(cell);
  }

  /** Sends what was typed in a cell. @returns {string | undefined} the id of the gesture */
  commit(cell) {
    if (cell.typed === undefined) return;
    const [text, { field }, { was }] = [cell.typed.trim(), cell.dataset, cell];
    cell.typed = undefined;
    let sent;
    if (cell === this.blank) sent = text && this.session.send(this.spec.add, { text });
    else if (text !== was) {
      cell.stored = text;
      sent = this.session.send("set", { target: cell.closest(".row").dataset.id, field, text, was });
    }
    this.showStored(cell);
    return sent;
  }

  input({ target }) {
    if (target.typed === undefined) target.was = target.stored ?? "";
    // biome-ignore lint/performance/useDomNodeTextContent: some browsers make a line break an element
    target.typed = target.innerText;
  }

  focusin({ target }) {
    const { id } = target.closest(".row").dataset;
    if (id) this.session.select(id);
  }

  /** Another window may take the focus in the middle of a word, which is no reason to send it. */
  focusout({ target }) {
    if (document.activeElement !== target) this.commit(target);
  }

  keydown(event) {
    const { key, target: cell } = event;
    const [row, { field }] = [cell.closest(".row"), cell.dataset];
    const sign = { ArrowUp: -1, ArrowDown: 1, Enter: 1 }[key];
    if (event.isComposing || !field) return;
    if (event.altKey && key.startsWith("Arrow") && sign && row.dataset.id) this.move(row.dataset.id, sign);
    else if (key === "Tab") {
      if (!this.tab(cell, event.shiftKey ? -1 : 1)) return;
    } else if (key === "Escape") this.showStored(cell.isContentEditable ? cell : this.blank);
    else if (
      key === "Enter" ? cell.isContentEditable && !(event.shiftKey && PROSE.includes(field)) : sign && isUntouched(cell)
    ) {
      this.commit(cell);
      const rows = [...this.body.children];
      const next = rows[(cell === this.blank ? rows.length : rows.indexOf(row)) + sign];
      enter(this.cell(next, field) ?? (sign > 0 ? this.blank : cell));
    } else if (cell.typed !== undefined || !this.commands.press(event, field === "handle" && row.dataset.id)) return;
    event.preventDefault();
    event.stopPropagation();
  }

  /** Goes on to the next cell, of a row that was just typed too. @returns {boolean} whether the table has one */
  tab(cell, sign) {
    const sent = this.commit(cell);
    const cells = [...this.root.querySelectorAll("[data-field]")];
    const from = (cell === this.blank && sent && sign > 0 && this.cell(this.rowElement(sent), this.fields[0])) || cell;
    const next = cells[cells.indexOf(from) + sign];
    if (next) enter(next);
    return Boolean(next);
  }

  /** @param {string} id @param {number} by */
  move(id, by) {
    const to = this.rows[this.rows.indexOf(this.session.row(id)) + by];
    if (to) this.session.send("move", { target: id, to: to.id });
  }

  /** Several cells fill the table. Lines of text that are pasted into a paragraph stay in it. */
  paste(event) {
    const cell = document.activeElement;
    const { field } = cell.dataset;
    const [text, html] = ["text/plain", "text/html"].map((type) => event.clipboardData.getData(type));
    const [hasLines, hasTabs] = ["\n", "\t"].map((separator) => text.trim().includes(separator));
    const isParagraph = PROSE.includes(field) && !html.includes("<table") && !(hasTabs && isUntouched(cell));
    const areCells = (hasLines || hasTabs) && !isParagraph;
    if (!field || (!areCells && cell.isContentEditable)) return;
    event.preventDefault();
    const target = cell.closest(".row").dataset.id ?? "";
    this.commit(cell);
    const columns = this.fields.slice(Math.max(0, this.fields.indexOf(field)));
    this.session.send("paste", { table: this.spec.name, target, columns, text });
  }

  click({ target }) {
    const cell = target.closest("button");
    const { id } = target.closest(".row")?.dataset ?? {};
    if (!cell) return;
    const moves = [
      { label: "Move up", hint: "Alt ↑", run: () => this.move(id, -1) },
      { label: "Move down", hint: "Alt ↓", run: () => this.move(id, 1) },
    ];
    if (cell.matches(".handle")) this.commands.openMenu(id, moves);
    else this.commands.pick(() => cell, id, cell.dataset.field);
  }

  pointerdown(event) {
    if (!event.target.closest(".handle")) return;
    const row = event.target.closest(".row");
    startDrag(event, {
      root: this.root.parentNode,
      scroller: scrollerOf(this.root.parentNode),
      label: this.session.label(row.dataset.id),
      targets: () => [...this.body.children].filter((other) => other !== row),
      drop: (other) => this.session.send("move", { target: row.dataset.id, to: other.dataset.id }),
    });
  }
}

/** @param {{data: {key: string}, parentElement: HTMLElement}} component `key` is the canvas's, which has the data */
export default function ({ data, parentElement }) {
  const session = sessionOf(data.key);
  if (!session.tables) {
    const tables = TABLES.map((spec) => new Table(session, spec));
    const parts = tables.flatMap((table) => [element("h3", {}, table.spec.title), table.root]);
    const draw = () => tables.forEach((table) => void table.draw());
    session.tables = { root: element("div", { className: "design-tables" }, ...parts), draw };
    session.views.add(session.tables);
  }
  if (session.tables.root.parentNode !== parentElement) parentElement.append(session.tables.root);
  session.refresh();
}
