// Streamlit replaces a table whenever its rows change, and with it go an open cell and an edit that is not yet sent.
// This script opens that cell again, or hands its text to Python by the row's id. It also opens a row from the keyboard.

const STORED = "open cell";
// A table is a canvas. Its cells can be read from a copy for screen readers, which lags by a fifth of a second.
const LAG_MS = 300;
// A table sends an edit 150 ms after Enter.
const SENDING_MS = 200;

const numberOf = (cell) => Number(cell.parentElement.querySelector("[aria-colindex='2']")?.textContent);
const columnOf = (cell) => cell.closest("table").rows[0].cells[cell.cellIndex].textContent;

/** What `find` gives within some seconds of drawing, or undefined. */
async function drawn(find) {
  for (let frames = 0; frames < 180 && !find(); frames++) await new Promise(requestAnimationFrame);
  return find() || undefined;
}

class Cells {
  /** By the name of a table, its latest `page`, which holds the `data` from Python. */
  tables = new Map();
  /** By the class of a table as it was drawn, its name and the ids of its rows. */
  rows = new Map();
  /** What Python has not confirmed. Each has a table's `name`, a row's `id`, a `column`, its `text` and what that is `over`. */
  edits = JSON.parse(sessionStorage.getItem(STORED)) ?? [];

  constructor() {
    sessionStorage.removeItem(STORED);
    for (const type of ["focusin", "pointerdown", "click", "input", "keydown", "pagehide"]) {
      window.addEventListener(type, (event) => this[type](event), true);
    }
    const changes = { subtree: true, childList: true, attributeFilter: ["aria-selected"] };
    new MutationObserver(() => this.look()).observe(document.body, changes);
  }

  update(page) {
    const { name, key, ids, received } = page.data;
    this.tables.set(name, page);
    this.rows.set(`st-key-${key.replace(/[^\w-]/g, "-")}`, { name, ids });
    this.edits = this.edits.filter((edit) => edit.isOpen || edit.name !== name || !received.includes(edit.text));
    this.look();
  }

  rowsOf(grid) {
    return [...(grid?.closest(".stElementContainer")?.classList ?? [])].map((name) => this.rows.get(name)).find(Boolean);
  }

  get open() {
    return this.edits.find((edit) => edit.isOpen);
  }

  pointerdown({ target }) {
    if (target.closest(".gdg-clip-region")) return;
    this.close();
    this.grid = target.closest(".stDataFrame");
  }

  /** A button that is pressed before the table has sent its edit would act without that. */
  click(event) {
    const [button, wait] = [event.target.closest("button, a[href]"), this.enteredAt + SENDING_MS - performance.now()];
    if (!button || !event.isTrusted || !(wait > 0)) return;
    event.preventDefault();
    event.stopPropagation();
    setTimeout(() => button.click(), wait);
  }

  focusin({ target }) {
    this.grid = target.closest(".stDataFrame") ?? this.grid;
    const rows = this.rowsOf(this.grid);
    if (!rows || !target.matches("textarea.gdg-input") || this.open) return;
    const opened = { input: target, first: target.value, at: performance.now() };
    this.edits.push({ ...rows, ...opened, grid: this.grid, text: target.value, isOpen: true });
    this.look();
  }

  input({ target }) {
    if (target === this.open?.input) this.open.text = target.value;
    this.look();
  }

  keydown(event) {
    const { target, key } = event;
    const [open, rows] = [this.open, this.rowsOf(target.closest(".stDataFrame"))];
    if (event.isComposing) return;
    if (open && key === "Escape") this.edits = this.edits.filter((edit) => edit !== open);
    else if (open && (key === "Tab" || (key === "Enter" && !event.shiftKey))) {
      this.enteredAt = performance.now();
      this.close();
    } else if (open?.isLost && key.length === 1 && !event.ctrlKey && !event.metaKey) {
      open.text += key;
      event.preventDefault();
      event.stopPropagation();
    } else if (rows && target.matches("td[aria-colindex='1']") && ["Enter", " "].includes(key)) {
      this.tables.get(rows.name).setTriggerValue("opened", rows.ids[numberOf(target) - 1]);
    }
  }

  pagehide() {
    const edits = this.edits.map(({ name, id, column, text, over, isOpen }) => ({ name, id, column, text, over, isOpen }));
    sessionStorage.setItem(STORED, JSON.stringify(edits.filter((edit) => edit.isOpen && edit.text !== edit.over)));
  }

  close() {
    const { open } = this;
    if (!open) return;
    this.locate(open);
    open.isOpen = false;
    const earlier = this.edits.find((edit) => edit !== open && edit.id === open.id && edit.column === open.column);
    open.over = earlier?.over ?? open.over;
    this.edits = this.edits.filter((edit) => edit !== earlier && edit.text !== edit.over);
  }

  look() {
    if (this.open?.input?.isConnected) this.locate(this.open);
    for (const edit of this.edits) {
      if (edit.isLost || edit.grid?.isConnected) continue;
      const grid = [...document.querySelectorAll(".stDataFrame")].find((one) => this.rowsOf(one)?.name === edit.name);
      if (grid) this.rescue(Object.assign(edit, { grid, isLost: true }));
    }
  }

  locate(edit) {
    const cell = edit.isLost ? null : edit.grid?.querySelector("td[aria-selected=true]");
    if (!cell || (cell.textContent !== edit.first && performance.now() < edit.at + LAG_MS)) return;
    Object.assign(edit, { id: edit.ids[numberOf(cell) - 1], column: columnOf(cell) });
    this.compare(edit, cell);
  }

  compare(edit, cell) {
    if (![undefined, cell.textContent].includes(edit.over)) {
      const event = { what: "changed", label: edit.column, text: cell.textContent };
      this.tables.get(edit.name).setTriggerValue("interrupted", event);
    }
    edit.over = cell.textContent;
  }

  async rescue(edit) {
    await drawn(() => edit.grid.querySelector("td"));
    if (edit.isOpen && (await this.reopen(edit))) return;
    const lost = this.edits.filter((one) => one.isLost && one.name === edit.name && (one === edit || !one.isOpen));
    this.edits = this.edits.filter((one) => !lost.includes(one));
    const cells = lost.filter(({ text, over }) => text !== over).map(({ id, column, text }) => ({ id, column, text }));
    if (cells.length) this.tables.get(edit.name).setTriggerValue("lost", cells);
  }

  async reopen(edit) {
    const { grid } = edit;
    const ids = this.rowsOf(grid)?.ids ?? [];
    const isIt = (cell) => edit.id && ids[numberOf(cell) - 1] === edit.id && columnOf(cell) === edit.column;
    const cell = [...grid.querySelectorAll("td")].find(isIt);
    if (!cell) return false;
    // A table that gets the focus selects its first cell.
    grid.querySelector("canvas").focus();
    await drawn(() => grid.querySelector("td[aria-selected=true]"));
    cell.focus();
    if (!(await drawn(() => cell.ariaSelected === "true")) || !edit.isOpen) return false;
    cell.click();
    const input = await drawn(() => document.querySelector("textarea.gdg-input:focus"));
    if (!input || !edit.isOpen) return false;
    this.compare(edit, cell);
    Object.assign(edit, { ids, input, isLost: false });
    input.select();
    document.execCommand("insertText", false, edit.text);
    return true;
  }
}

export default function (page) {
  (window.cells ??= new Cells()).update(page);
}
