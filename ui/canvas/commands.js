/**
 * What can be done to an agent or a step, each with its key. The canvas and the tables offer the same menu.
 *
 * @typedef {import("./popups.js").Anchor} Anchor
 * @typedef {import("./popups.js").Option} Option
 * @typedef {import("./session.js").Row} Row
 */

import { openOwnFinding } from "./findings.js";
import { openMenu, openPrompt } from "./popups.js";
import { labelOf } from "./session.js";

export const LISTS = { needs: "Input steps", agents: "Agents", tools: "Tools", attachments: "Attachments" };

export class Commands {
  /**
   * @param {object} session
   * @param {(id: string) => HTMLElement | null} find the element of a row
   * @param {(id: string) => void} focus
   */
  constructor(session, find, focus) {
    Object.assign(this, { session, find, focus });
  }

  /** @param {string} id @returns {Option[]} */
  of(id) {
    const { session } = this;
    const [row, anchor] = [session.row(id), () => this.find(id)];
    if (!row) return [];
    const pick = (field) => () => this.pick(anchor, id, field);
    const own =
      "needs" in row
        ? [
            ["Add a step after it", "N", () => this.addStep(anchor, { after: id })],
            row.needs.length && ["Insert a step before it", "I", () => this.insertBefore(row)],
            ["Connect it to…", "C", () => this.connect(row)],
            ["Choose or cut its inputs…", "X", pick("needs")],
            ["Choose its agents…", "A", pick("agents")],
            session.data.editing.attachments.length && ["Choose its attachments…", "F", pick("attachments")],
          ]
        : [["Choose its tools…", "T", pick("tools")]];
    const all = [
      ["Edit it in the panel", "E", () => this.openPanel(id)],
      ["Rename", "F2", () => this.rename(id)],
      ...own,
      ["Add a finding…", "", () => openOwnFinding(session, anchor, id)],
      ["Duplicate", "", () => this.add("duplicate", { target: id })],
      ["Delete", "Delete", () => this.delete(row)],
    ];
    return all.filter(Boolean).map(([label, hint, run]) => ({ label, hint, run }));
  }

  /** @param {string} id @param {Option[]} [more] */
  openMenu(id, more = []) {
    openMenu(
      () => this.find(id),
      `Actions for ${this.session.label(id)}`,
      () => [...this.of(id), ...more],
    );
  }

  /** Runs the command for a key, on the row `id` if that is given. @returns {boolean} whether there was one */
  press(event, id) {
    const key = event.key.toLowerCase();
    if ((event.ctrlKey || event.metaKey) && (key === "z" || key === "y")) {
      const kind = key === "y" || event.shiftKey ? "redo" : "undo";
      const { canUndo } = this.session.data.editing;
      if (kind === "redo" || canUndo || this.session.queue.length) this.session.send(kind);
      return true;
    }
    if (!id || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return false;
    const command = this.of(id).find(({ hint }) => hint.toLowerCase() === (key === "backspace" ? "delete" : key));
    command?.run();
    return Boolean(command);
  }

  /** @param {string} id */
  rename(id) {
    const row = this.session.row(id);
    const field = "needs" in row ? "title" : "name";
    const anchor = () => this.find(id)?.querySelector(".title") ?? this.find(id);
    const save = (text) => this.session.send("set", { target: id, field, text, was: row[field] });
    openPrompt(anchor, `New ${field}`, labelOf(row), save);
  }

  /** @param {Anchor} anchor @param {{after?: string, before?: string}} place */
  addStep(anchor, place) {
    const below = () => anchor()?.querySelector(".port") ?? anchor();
    openPrompt(below, "What does the new step do?", "", (text) => this.add("add_step", { text, ...place }));
  }

  /** @param {Anchor} anchor */
  addAgent(anchor) {
    openPrompt(anchor, "The new agent's name", "", (text) => this.add("add_agent", { text }));
  }

  /** @param {string} kind @param {object} fields */
  add(kind, fields) {
    this.focus(this.session.send(kind, fields));
  }

  /** @param {Row} step */
  insertBefore(step) {
    const anchor = () => this.find(step.id);
    const options = step.needs.map((after) => ({
      label: this.session.label(after),
      run: () => this.addStep(() => this.find(after) ?? anchor(), { after, before: step.id }),
    }));
    if (options.length === 1) options[0].run();
    else openMenu(anchor, "After which input?", () => options);
  }

  /** @param {Row} step */
  connect(step) {
    const options = this.session.connectable(step, true).map((other) => ({
      label: labelOf(other),
      run: () => this.link(other.id, "needs", step.id),
    }));
    openMenu(
      () => this.find(step.id),
      "The step that gets its output",
      () => options,
    );
  }

  /** @param {string} target @param {string} field @param {string} value @param {string} [how] */
  link(target, field, value, how = "add") {
    this.session.send("link", { target, field, value, how });
  }

  /** Opens a list of all that a row's field may hold, with what it holds checked. @param {Anchor} anchor */
  pick(anchor, id, field) {
    const { session } = this;
    const { tools, attachments } = session.data.editing;
    const row = session.row(id);
    const rows = { needs: () => session.connectable(row, false), agents: () => session.agents }[field]?.();
    const offered = rows?.map((one) => one.id) ?? (field === "tools" ? Object.keys(tools) : attachments);
    const values = [...new Set([...row[field], ...offered])];
    openMenu(anchor, `${LISTS[field]} of ${labelOf(row)}`, () =>
      values.map((value) => {
        const isChecked = session.row(id)?.[field].includes(session.resolve(value)) ?? false;
        const run = () => this.link(id, field, value, isChecked ? "remove" : "add");
        return { label: rows ? session.label(value) : value, isChecked, run };
      }),
    );
  }

  /** @param {Row} row */
  delete(row) {
    const rows = "needs" in row ? this.session.steps : this.session.agents;
    const at = rows.findIndex((one) => one.id === this.session.resolve(row.id));
    const neighbour = rows[at - 1] ?? rows[at + 1];
    this.session.send("delete", { target: row.id });
    this.focus(neighbour?.id ?? "");
  }

  /** Moves the focus into the side panel, once the server has drawn it for this row. @param {string} id */
  async openPanel(id) {
    const { session } = this;
    session.select(id);
    const { activeElement } = document;
    const shows = (field) => field.value === (session.row(id)?.title ?? session.row(id)?.name);
    while (document.activeElement === activeElement && session.selected === session.resolve(id)) {
      const first = document.querySelector(".st-key-row input");
      if (first && shows(first) && !session.queue.length) first.focus();
      await new Promise(requestAnimationFrame);
    }
  }
}
