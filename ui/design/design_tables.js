// Streamlit replaces a table whenever its rows change, which discards the open cell and any unsent edit.
// This script reopens that cell, or sends its text to Python by row id. It also opens a row from the keyboard.

const STORAGE_KEY = "open cell";
// A table is a canvas. Its cells are read from its screen-reader copy, which lags by about 200 ms.
const LAG_MS = 300;
// A table sends an edit 150 ms after Enter.
const SENDING_MS = 200;

const rowNumberOf = (cell) => Number(cell.parentElement.querySelector("[aria-colindex='2']")?.textContent);
const columnOf = (cell) => cell.closest("table").rows[0].cells[cell.cellIndex].textContent;

/** Poll `find` for up to 180 frames. Returns its result, or undefined. */
async function waitFor(find) {
  for (let frames = 0; frames < 180 && !find(); frames++) await new Promise(requestAnimationFrame);
  return find() || undefined;
}

class Cells {
  /** Maps a table's name to its latest `page`, which contains the `data` from Python. */
  tables = new Map();
  /** Maps a rendered table's CSS class to its name and row ids. */
  rows = new Map();
  /** Edits that Python has not confirmed: table `name`, row `id`, `column`, new `text` and old text (`over`). */
  edits = JSON.parse(sessionStorage.getItem(STORAGE_KEY)) ?? [];

  constructor() {
    sessionStorage.removeItem(STORAGE_KEY);
    for (const type of ["focusin", "pointerdown", "click", "input", "keydown", "pagehide"]) {
      window.addEventListener(type, (event) => this[type](event), true);
    }
    const changes = { subtree: true, childList: true, attributeFilter: ["aria-selected"] };
    new MutationObserver(() => this.sync()).observe(document.body, changes);
  }

  update(page) {
    const { name, key, ids, received } = page.data;
    this.tables.set(name, page);
    this.rows.set(`st-key-${key.replace(/[^\w-]/g, "-")}`, { name, ids });
    this.edits = this.edits.filter((edit) => edit.isOpen || edit.name !== name || !received.includes(edit.text));
    this.sync();
  }

  rowsOf(grid) {
    const classes = grid?.closest(".stElementContainer")?.classList ?? [];
    return [...classes].map((name) => this.rows.get(name)).find(Boolean);
  }

  get open() {
    return this.edits.find((edit) => edit.isOpen);
  }

  pointerdown({ target }) {
    if (target.closest(".gdg-clip-region")) return;
    this.close();
    this.grid = target.closest(".stDataFrame");
  }

  /** Delay a click until the table has sent its edit, or the button would act without it. */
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
    this.sync();
  }

  input({ target }) {
    if (target === this.open?.input) this.open.text = target.value;
    this.sync();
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
      this.tables.get(rows.name).setTriggerValue("opened", rows.ids[rowNumberOf(target) - 1]);
    }
  }

  pagehide() {
    const storable = ({ name, id, column, text, over, isOpen }) => ({ name, id, column, text, over, isOpen });
    const edits = this.edits.map(storable);
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(edits.filter((edit) => edit.isOpen && edit.text !== edit.over)));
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

  sync() {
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
    Object.assign(edit, { id: edit.ids[rowNumberOf(cell) - 1], column: columnOf(cell) });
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
    await waitFor(() => edit.grid.querySelector("td"));
    if (edit.isOpen && (await this.reopen(edit))) return;
    const lost = this.edits.filter((one) => one.isLost && one.name === edit.name && (one === edit || !one.isOpen));
    this.edits = this.edits.filter((one) => !lost.includes(one));
    const cells = lost.filter(({ text, over }) => text !== over).map(({ id, column, text }) => ({ id, column, text }));
    if (cells.length) this.tables.get(edit.name).setTriggerValue("lost", cells);
  }

  async reopen(edit) {
    const { grid } = edit;
    const ids = this.rowsOf(grid)?.ids ?? [];
    const isEditedCell = (cell) => edit.id && ids[rowNumberOf(cell) - 1] === edit.id && columnOf(cell) === edit.column;
    const cell = [...grid.querySelectorAll("td")].find(isEditedCell);
    if (!cell) return false;
    // A table that gets the focus selects its first cell.
    grid.querySelector("canvas").focus();
    await waitFor(() => grid.querySelector("td[aria-selected=true]"));
    cell.focus();
    if (!(await waitFor(() => cell.ariaSelected === "true")) || !edit.isOpen) return false;
    cell.click();
    const input = await waitFor(() => document.querySelector("textarea.gdg-input:focus"));
    if (!input || !edit.isOpen) return false;
    this.compare(edit, cell);
    Object.assign(edit, { ids, input, isLost: false });
    input.select();
    document.execCommand("insertText", false, edit.text);
    return true;
  }
}

export default function (page) {
  window.cells ??= new Cells();
  window.cells.update(page);
}
