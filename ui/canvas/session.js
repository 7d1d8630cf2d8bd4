/**
 * One design or run as this tab knows it: the server's data, and on top of that the gestures without a receipt yet.
 * The canvas and the tables are its views.
 *
 * @typedef {{icon: string, text: string, tone: string, rows: number}} Line
 * @typedef {{id: string, title: string, change: string, tone: string, lines: Line[]}} Box
 * @typedef {Box & {agents: string[], corner: [number, number], height: number, titleRows: number}} StepNode
 * @typedef {Box & {tools: string[]}} Card
 * @typedef {{source: string, target: string, change: string, path: string, middle: [number, number],
 *   label?: string, opening?: string}} Edge
 * @typedef {{size: [number, number], nodeWidth: number, nodes: StepNode[], edges: Edge[], cards: Card[],
 *   note: string}} Picture
 * @typedef {{id: number, target: string, table: string, role: string, source: string, problem: string,
 *   suggestion: string, hint: string, state: string, canReword: boolean}} Finding
 * @typedef {{isLocked: boolean, findings: Finding[], shownFinding: string, tools: Record<string, string>,
 *   attachments: string[], savedAgents: string[], canUndo: boolean, canRedo: boolean}} Editing
 * @typedef {{id: string} & Record<string, any>} Row an agent or a step, with the fields that the tables show
 * @typedef {{key: string, session: string, receipts: Record<string, string>, picture: Picture, selected?: string,
 *   steps?: Row[], agents?: Row[], isLive?: boolean, editing?: Editing}} Data
 * @typedef {{id: string, do: string, with: Record<string, any>}} Gesture as core/actions/designs/gestures.py has them
 */

const SELECTION_DELAY_MS = 120;
const NAVIGATION_PATIENCE_MS = 5000;
const sessions = new Map();

/** @param {Row} row */
export const labelOf = (row) => ("name" in row ? row.name || "Unnamed agent" : row.title || row.id);

class Session {
  /** @type {Data | null} */ data = null;
  /** @type {Set<{draw: () => void, root: HTMLElement}>} */ views = new Set();
  /** @type {Map<string, string>} a new row's id, by the id of the gesture that made it */ made = new Map();
  /** @type {{picture?: Picture, activity?: Record<string, {heading: string, text: string}>}} */ fed = {};

  /** @param {string} key */
  constructor(key) {
    this.key = key;
    /** @type {Gesture[]} */
    this.queue = JSON.parse(sessionStorage.getItem(`gestures ${key}`)) ?? [];
    addEventListener("click", (event) => this.holdNavigation(event), true);
    // Back and Forward cannot be held. What they leave in the queue is sent when the design is opened again.
    const isStranded = () => !this.isShown && this.queue.some((gesture) => gesture.do !== "select");
    addEventListener("beforeunload", (event) => isStranded() && event.preventDefault());
  }

  get isShown() {
    return [...this.views].some((view) => view.root.isConnected);
  }

  /** @param {Data} data @param {(name: string, value: unknown) => void} setState @param {boolean} isNewMount */
  receive(data, setState, isNewMount) {
    const mustResend = isNewMount || data.session !== this.data?.session;
    Object.assign(this, { data, setState });
    for (const [id, row] of Object.entries(data.receipts)) if (row) this.made.set(id, row);
    this.store(this.queue.filter((gesture) => !(gesture.id in data.receipts)));
    if (mustResend && this.queue.length) this.transmit();
    this.refresh();
  }

  /** Shows a gesture at once, and sends it. @returns {string} its id, which also stands for a row that it makes */
  send(kind, fields = {}) {
    const id = `+${crypto.getRandomValues(new BigUint64Array(1))[0].toString(36)}`;
    const wellFormed = JSON.stringify(fields, (_, value) => value?.toWellFormed?.() ?? value);
    this.store([...this.queue, { id, do: kind, with: JSON.parse(wellFormed) }]);
    this.announce?.(kind, fields);
    clearTimeout(this.timer);
    if (kind === "select") this.timer = setTimeout(() => this.transmit(), SELECTION_DELAY_MS);
    else queueMicrotask(() => this.transmit());
    this.refresh();
    return id;
  }

  /** @param {string} target */
  select(target) {
    const isNew = this.resolve(target) !== this.selected || !this.data.editing; // on a run, it also stops following
    if (this.data.selected !== undefined && isNew) this.send("select", { target });
  }

  /** @param {string} id */
  resolve(id) {
    return this.made.get(id) ?? id;
  }

  /** @param {string} id @returns {Row | undefined} */
  row(id) {
    const resolved = this.resolve(id);
    return this.steps.find((row) => row.id === resolved) ?? this.agents.find((row) => row.id === resolved);
  }

  /** @param {string} id */
  label(id) {
    const row = this.row(id);
    return row ? labelOf(row) : id;
  }

  /** The steps that `step` could take as a new input or, with `isDownstream`, feed. @param {Row} step */
  connectable(step, isDownstream) {
    const feeds = (from, to) => to.needs.includes(from.id);
    const isLinked = (one, other) => (isDownstream ? feeds(one, other) : feeds(other, one));
    const inCycle = new Set([step]);
    for (const one of inCycle) for (const other of this.steps) if (isLinked(other, one)) inCycle.add(other);
    return this.steps.filter((other) => !inCycle.has(other) && !isLinked(step, other));
  }

  get live() {
    return this.data.isLive ? this.fed : {};
  }

  /** @param {Gesture[]} queue */
  store(queue) {
    this.queue = queue;
    sessionStorage.setItem(`gestures ${this.key}`, JSON.stringify(queue));
  }

  transmit() {
    this.setState("gestures", { session: this.data.session, queue: this.queue });
  }

  /** A view may send a gesture while it is drawn, as when the row that is being typed in goes away. */
  refresh() {
    this.isStale = true;
    if (!this.data || this.isDrawing) return;
    this.isDrawing = true;
    try {
      while (this.isStale) {
        this.isStale = false;
        this.foresee();
        for (const view of this.views) if (view.root.isConnected) view.draw();
      }
    } finally {
      this.isDrawing = false;
    }
  }

  /** Works out what the queued gestures will do, as far as that is plain. The server's answer replaces it. */
  foresee() {
    const { steps = [], agents = [], selected = "", editing } = this.data;
    const copy = this.queue.length ? structuredClone : (rows) => rows;
    Object.assign(this, {
      selected,
      steps: copy(steps),
      agents: copy(agents),
      findings: copy(editing?.findings ?? []),
    });
    for (const gesture of this.queue) FORESEEN[gesture.do]?.(this, gesture.with, gesture.id);
    this.findings = this.findings.filter((finding) => finding.state !== "overridden");
  }

  /** Streamlit drops what it has not yet handled when the page changes, so a link waits for the receipts. */
  async holdNavigation(event) {
    const link = event.target.closest?.("a[href]");
    if (!link || !this.queue.length || !event.isTrusted || event.ctrlKey || event.metaKey) return;
    if (!this.isShown) return;
    event.preventDefault();
    event.stopPropagation();
    const deadline = performance.now() + NAVIGATION_PATIENCE_MS;
    while (this.queue.length && performance.now() < deadline) await new Promise(requestAnimationFrame);
    link.click();
  }
}

/** @type {Record<string, (session: Session, fields: any, id: string) => void>} */
const FORESEEN = {
  select(session, { target }) {
    session.selected = session.resolve(target);
  },
  set(session, { target, field, text }) {
    const row = session.row(target) ?? {};
    if (field === "title" && text && row.instruction === row.title) row.instruction = text;
    row[field] = text;
  },
  link(session, { target, field, value, how }) {
    const [row, entry] = [session.row(target), session.resolve(value)];
    const others = row?.[field].slice(how === "replace" ? 1 : 0).filter((one) => one !== entry);
    if (row) row[field] = { add: [...others, entry], remove: others, replace: [entry, ...others] }[how];
  },
  add_step(session, { text, after = "", before = "" }, id) {
    const { steps } = session;
    const [source, follower] = [session.row(after), session.row(before)];
    const needs = source ? [source.id] : steps.slice(-1).map((step) => step.id);
    const step = { id, title: text, instruction: text, expected_output: "", agents: [], attachments: [], errors: [] };
    steps.splice(source ? steps.indexOf(source) + 1 : steps.length, 0, { ...step, needs, isNew: true });
    if (follower) follower.needs = follower.needs.map((need) => (need === source?.id ? id : need));
  },
  add_agent(session, { text }, id) {
    session.agents.push({ id, name: text, goal: "", profile: "", tools: [], model: "", errors: [], isNew: true });
  },
  duplicate(session, { target }, id) {
    const row = session.row(target);
    const rows = session.steps.includes(row) ? session.steps : session.agents;
    if (row) rows.splice(rows.indexOf(row) + 1, 0, { ...row, id, isNew: true });
  },
  add_saved_agent: (...given) => FORESEEN.add_agent(...given),
  move(session, { target, to }) {
    const rows = session.steps.includes(session.row(target)) ? session.steps : session.agents;
    const [start, end] = [target, to].map((id) => rows.indexOf(session.row(id)));
    if (start >= 0 && end >= 0) rows.splice(end, 0, ...rows.splice(start, 1));
  },
  delete(session, { target }) {
    const gone = session.row(target);
    session.agents = session.agents.filter((agent) => agent !== gone);
    session.steps = session.steps.filter((step) => step !== gone);
    for (const step of session.steps) {
      step.agents = step.agents.filter((id) => id !== gone?.id);
      step.needs = [...new Set(step.needs.flatMap((id) => (id === gone?.id ? gone.needs : id)))];
    }
  },
  accept_all(session, { findings }) {
    for (const finding of session.findings) if (findings.includes(finding.id)) finding.state = "accepted";
  },
  decide(session, { finding, state, wording }) {
    const [problem, suggestion] = wording ?? [];
    const decided = session.findings.find((one) => one.id === finding) ?? {};
    Object.assign(decided, { state }, wording && { problem, suggestion });
  },
};

/** It outlives the page's elements, with its queue. @param {string} key @returns {Session} */
export function sessionOf(key) {
  return sessions.get(key) ?? sessions.set(key, new Session(key)).get(key);
}

/** The component that passes on a job's progress. @param {{data: {key: string, live: object}}} component */
export function feed({ data }) {
  const session = sessionOf(data.key);
  session.fed = data.live;
  session.refresh();
}
