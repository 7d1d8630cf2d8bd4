/**
 * The evidence grid. An edit shows at once, and stays queued until the server has handled its id.
 *
 * @typedef {[text: string, state?: string, id?: string]} Cell
 * @typedef {[id: string, isDimmed: boolean, cells: Cell[]]} Row
 * @typedef {{id: string, row: string, column: number, cell: string, action: string, text: string}} Edit
 * @typedef {{key: string, columns: string[], rows: Row[], handled: Record<string, string>}} Data
 * @typedef {{row: string, column: number, text: string, error: string}} Draft a correction that is being typed
 */

import { element } from "./dom.js";

const PAGE_ROWS = 60;
const SELECTION_DELAY_MS = 150;
const STATES = {
  doubt: "Need a look",
  found: "Quote found",
  not_stated: "Not stated",
  confirmed: "Confirmed",
  corrected: "Corrected",
};
const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });

/** @param {string} one @param {string} other */
function compare(one, other) {
  const areNumbers = one !== "" && other !== "" && !Number.isNaN(one - other);
  return areNumbers ? one - other : collator.compare(one, other);
}

class Grid {
  /** @type {Edit[]} */ queue = [];
  /** @type {[row: string, column: number] | null} */ selected = null;
  /** @type {Draft[]} the first is open; the others were refused meanwhile */ drafts = [];
  /** @type {Row[]} */ rows = [];
  sort = { column: -1, direction: 1 };
  filter = "";
  limit = PAGE_ROWS;
  hasFocus = false;

  constructor() {
    this.summary = element("span", { className: "summary", role: "status" });
    const options = Object.entries({ "": "All rows", ...STATES }).map(([value, text]) => new Option(text, value));
    this.filters = element("select", { ariaLabel: "Show rows" }, ...options);
    this.filters.onchange = () => this.rearrange({ filter: this.filters.value });
    this.buttons = {
      // A double click's second half would confirm the next value, unseen.
      confirm: element("button", { onclick: (event) => event.detail > 1 || this.confirm() }, "Confirm"),
      correct: element("button", { onclick: () => this.startDraft() }, "Correct"),
      withdraw: element("button", { onclick: () => this.send("withdraw") }, "Undo"),
    };
    this.bar = element("div", { className: "bar" }, this.summary, this.filters, ...Object.values(this.buttons));
    this.table = element("table", { role: "grid", ariaLabel: "Values", onkeydown: (event) => this.onKey(event) });
    this.frame = element("div", { className: "frame", onscroll: () => this.showMore() }, this.table);
    this.hint = element("div", { className: "hint" }, "Arrows move. Enter confirms and goes on, and F2 corrects.");
    this.root = element("div", {}, this.bar, this.frame, this.hint);
    this.root.addEventListener("focusin", () => (this.hasFocus = true));
    document.addEventListener(
      "pointerdown",
      (event) => (this.hasFocus = event.composedPath().includes(this.root)),
      true,
    );
    document.addEventListener("focusin", (event) => (this.hasFocus = event.composedPath().includes(this.root)), true);
  }

  /** @param {Data} data @param {(name: string, value: unknown) => void} setState @param {boolean} isNew */
  update(data, setState, isNew) {
    Object.assign(this, { data, setState });
    for (const { id, row, column, text } of this.queue) {
      if (data.handled[id]) this.drafts.push({ row, column, text, error: data.handled[id] });
    }
    this.queue = this.queue.filter((edit) => !(edit.id in data.handled));
    if (isNew && this.queue.length) setState("edits", this.queue);
    if (isNew && this.selected) setState("selected", this.selected);
    this.arrange(true);
    this.draw();
  }

  /** A cell as it will be once the queued edits are saved. @param {Row} row @param {number} column @returns {Cell} */
  cell(row, column) {
    const [text, state, id] = row[2][column];
    const edit = id && this.queue.findLast((one) => one.row === row[0] && one.cell === id);
    if (!edit || edit.action === "withdraw") return [text, state, id];
    const isCorrected = edit.action === "correct" || state === "corrected";
    return [edit.action === "correct" ? edit.text : text, isCorrected ? "corrected" : "confirmed", id];
  }

  /** Filters and sorts. @param {boolean} keepsSelected so that a row does not vanish while it is worked on */
  arrange(keepsSelected) {
    const { column, direction } = this.sort;
    const matches = (row) => row[2].some((_, at) => this.cell(row, at)[1] === this.filter);
    this.rows = this.data.rows.filter(
      (row) => !this.filter || matches(row) || (keepsSelected && row[0] === this.selected?.[0]),
    );
    if (column in this.data.columns) this.rows.sort((a, b) => direction * compare(a[2][column][0], b[2][column][0]));
  }

  /** @param {object} changes */
  rearrange(changes) {
    Object.assign(this, changes, { limit: PAGE_ROWS });
    this.arrange(false);
    if (this.position()[0] < 0) this.selected = null;
    this.draw(false);
  }

  /** The selected cell's place among the rows that are shown. @returns {[number, number]} */
  position() {
    return [this.rows.findIndex((row) => row[0] === this.selected?.[0]), this.selected?.[1] ?? 0];
  }

  /** @returns {Cell | []} */
  current() {
    const [at, column] = this.position();
    return this.rows[at]?.[2][column] ? this.cell(this.rows[at], column) : [];
  }

  /** @param {boolean} [refocuses] */
  draw(refocuses = this.hasFocus) {
    const [at, column] = this.position();
    const typing = this.table.querySelector("textarea");
    const caret = typing && [typing.selectionStart, typing.selectionEnd];
    const drafted = this.rows.findIndex((row) => row[0] === this.drafts[0]?.row);
    this.limit = Math.max(this.limit, at + 2, drafted + 2);
    const body = this.rows.slice(0, this.limit).map((row, number) => {
      const cells = row[2].map((_, index) => this.drawCell(row, index, number === Math.max(at, 0) && index === column));
      return element("tr", { className: row[1] ? "dimmed" : "" }, ...cells);
    });
    const head = element("tr", {}, ...this.data.columns.map((name, index) => this.drawHeader(name, index)));
    const { scrollTop } = this.frame;
    this.table.replaceChildren(element("thead", {}, head), element("tbody", {}, ...body));
    this.frame.scrollTop = scrollTop;
    this.drawBar();
    const editor = this.table.querySelector("textarea");
    if (refocuses) (editor ?? this.table.querySelector('td[aria-selected="true"]'))?.focus({ preventScroll: true });
    if (caret) editor?.setSelectionRange(...caret);
  }

  drawBar() {
    const states = this.data.rows.flatMap((row) => row[2].map((_, at) => this.cell(row, at)[1]).filter(Boolean));
    const doubts = states.filter((state) => state === "doubt").length;
    const reviewed = states.filter((state) => state === "confirmed" || state === "corrected").length;
    const need = doubts === 1 ? "1 cell needs" : doubts ? `${doubts.toLocaleString()} cells need` : "No cell needs";
    this.summary.textContent = `${need} a look · ${reviewed.toLocaleString()} of ${states.length.toLocaleString()} reviewed`;
    this.bar.hidden = this.hint.hidden = !states.length;
    const [, state, id] = this.current();
    const isReviewed = state === "confirmed" || state === "corrected";
    this.buttons.confirm.disabled = this.buttons.correct.disabled = !id;
    this.buttons.withdraw.disabled = !isReviewed;
  }

  /** @param {string} name @param {number} column */
  drawHeader(name, column) {
    const direction = this.sort.column === column ? this.sort.direction : 0;
    const onclick = () => {
      this.rearrange({ sort: { column, direction: direction > 0 ? -1 : 1 } });
      this.table.querySelectorAll("th button")[column].focus();
    };
    const ariaSort = ["descending", "none", "ascending"][direction + 1];
    return element("th", { scope: "col", ariaSort }, element("button", { onclick }, name));
  }

  /** @param {Row} row @param {number} column @param {boolean} takesTab */
  drawCell(row, column, takesTab) {
    const [text, state] = this.cell(row, column);
    const isSelected = this.selected?.[0] === row[0] && this.selected[1] === column;
    const cell = element("td", {
      role: "gridcell",
      tabIndex: takesTab ? 0 : -1,
      ariaSelected: String(isSelected),
      dir: "auto",
    });
    if (state) Object.assign(cell, { title: STATES[state] }).dataset.state = state;
    const [draft] = this.drafts;
    if (draft?.row === row[0] && draft.column === column) {
      const editor = element("textarea", {
        value: draft.text,
        rows: 2,
        ariaLabel: `Right value of ${this.data.columns[column]}`,
      });
      editor.oninput = () => (draft.text = editor.value);
      const advice = draft.error || "Enter saves, and Escape cancels. Empty means not stated.";
      cell.append(editor, element("div", { className: draft.error ? "error" : "hint", role: "alert" }, advice));
    } else {
      cell.append(element("span", {}, text));
      cell.onclick = (event) => (event.detail > 1 && isSelected ? this.startDraft() : this.select(row, column));
      cell.onfocus = () => this.selected || cell.matches(":active") || this.select(row, column);
    }
    return cell;
  }

  showMore() {
    const { scrollHeight, scrollTop, clientHeight } = this.frame;
    if (this.limit < this.rows.length && scrollHeight - scrollTop < 2 * clientHeight) {
      this.limit += PAGE_ROWS;
      this.draw();
    }
  }

  /** Leaving a correction saves it. @param {Row} row @param {number} column */
  select(row, column) {
    if (this.drafts.length && !this.drafts[0].error) this.saveDraft();
    this.selected = [row[0], column];
    this.draw(true);
    this.table.querySelector('td[aria-selected="true"]')?.scrollIntoView({ block: "nearest", inline: "nearest" });
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.setState("selected", this.selected), SELECTION_DELAY_MS);
  }

  /** @param {string} action @param {string} [text] @param {[string, number]} [place] */
  send(action, text = "", [row, column] = this.selected) {
    const cell = this.data.rows.find((one) => one[0] === row)?.[2][column]?.[2];
    if (!cell) return;
    this.queue = [...this.queue, { id: `${Date.now()} ${Math.random()}`, row, column, cell, action, text }];
    this.setState("edits", this.queue);
    this.draw(true);
  }

  /** Confirms the selected value, and goes on to the next one that the filter lets through. */
  confirm() {
    const [, state, id] = this.current();
    if (id && state !== "confirmed" && state !== "corrected") this.send("confirm");
    const [at, column] = this.position();
    for (const [offset, row] of this.rows.slice(Math.max(at, 0)).entries()) {
      const next = row[2].findIndex((cell, index) => {
        const isWanted = cell[2] && (!this.filter || this.cell(row, index)[1] === this.filter);
        return isWanted && (offset > 0 || index > column);
      });
      if (next >= 0) return this.select(row, next);
    }
  }

  startDraft() {
    const [text, , id] = this.current();
    if (!id) return;
    if (!this.drafts.length) this.drafts.push({ row: this.selected[0], column: this.selected[1], text, error: "" });
    this.draw(true);
    this.table.querySelector("textarea")?.select();
  }

  cancelDraft() {
    this.drafts.shift();
    this.draw(true);
  }

  saveDraft() {
    const { row, column, text } = this.drafts.shift();
    const shown = this.data.rows.find((one) => one[0] === row);
    if (shown && text !== this.cell(shown, column)[0]) this.send("correct", text, [row, column]);
    else this.draw(true);
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { key, target } = event;
    if (target.closest("th") || event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    event.stopPropagation(); // Streamlit takes single letters for its own shortcuts
    if (target.matches("textarea")) {
      if (key === "Enter" && !event.shiftKey) this.saveDraft();
      else if (key === "Escape") this.cancelDraft();
      else return;
    } else if (key in MOVES) {
      const [at, column] = this.position().map((place, axis) => place + MOVES[key][axis]);
      if (this.rows[at]?.[2][column]) this.select(this.rows[at], column);
    } else if (key === "Enter") this.confirm();
    else if (key === "F2") this.startDraft();
    else return;
    event.preventDefault();
  }
}

/**
 * A correction may move the page to a new run, so each grid outlives its element, with its queue and selection.
 * @param {{data: Data, parentElement: ShadowRoot, setStateValue: (name: string, value: unknown) => void}} component
 */
export default function ({ data, parentElement, setStateValue }) {
  window.evidenceGrids ??= new Map();
  const grids = window.evidenceGrids;
  const grid = grids.get(data.key) ?? grids.set(data.key, new Grid()).get(data.key);
  const isNew = grid.root.parentNode !== parentElement;
  if (isNew) parentElement.append(grid.root);
  grid.update(data, setStateValue, isNew);
}
