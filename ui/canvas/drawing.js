/**
 * Draws nodes, cards and edges, as the server's picture has them and the queued gestures change them.
 *
 * @typedef {import("./session.js").Picture} Picture
 * @typedef {import("./session.js").Finding} Finding
 */

import { element, fill, icon, iconButton, svg } from "../components/dom.js";
import { strips } from "./findings.js";
import { labelOf } from "./session.js";

const HUES = [255, 170, 25, 320, 205, 95, 0, 285];
const NEW_BOX = { change: "", tone: "plain", lines: [], height: 68, titleRows: 1 };
const RANK_GAP = 45;

/** The picture with the queued gestures in it. A new node waits near its input until Graphviz has placed it. */
export function foreseenPicture(session) {
  /** @type {Picture} */
  const picture = session.live.picture ?? session.data.picture;
  if (!session.queue.length || session.data.editing?.isLocked !== false) return picture;
  const rows = new Map([...session.agents, ...session.steps].map((row) => [row.id, row]));
  const updated = (boxes, from) => {
    const all = [...boxes, ...from.filter((row) => row.isNew).map(({ id }) => ({ ...NEW_BOX, id }))];
    return all.flatMap((box) => {
      const row = rows.get(box.id);
      return row ? { ...box, title: labelOf(row), agents: row.agents, tools: row.tools } : [];
    });
  };
  const nodes = new Map(updated(picture.nodes, session.steps).map((node) => [node.id, node]));
  const size = [...picture.size];
  for (const node of [...nodes.values()].filter((one) => !one.corner)) {
    const input = nodes.get(rows.get(node.id).needs[0]);
    const top = input?.corner ? input.corner[1] + input.height + RANK_GAP : size[1];
    const abreast = [...nodes.values()].filter((one) => one.corner && Math.abs(one.corner[1] - top) < NEW_BOX.height);
    const free = abreast.map((one) => one.corner[0] + picture.nodeWidth + RANK_GAP / 2);
    node.corner = [Math.max(input?.corner?.[0] ?? 0, ...free), top];
    size[0] = Math.max(size[0], node.corner[0] + picture.nodeWidth);
    size[1] = Math.max(size[1], top + node.height);
  }
  const routed = new Map(picture.edges.map((edge) => [edgeId(edge), edge]));
  const edges = [...nodes.values()].flatMap((to) =>
    rows
      .get(to.id)
      .needs.filter((source) => nodes.has(source))
      .map((source) => routed.get(edgeId({ source, target: to.id })) ?? directEdge(nodes.get(source), to, picture)),
  );
  return { ...picture, size, nodes: [...nodes.values()], edges, cards: updated(picture.cards, session.agents) };
}

export const edgeId = ({ source, target }) => JSON.stringify([source, target]);

function directEdge(from, to, { nodeWidth }) {
  const [x1, y1] = [from.corner[0] + nodeWidth / 2, from.corner[1] + from.height];
  const [x2, y2] = [to.corner[0] + nodeWidth / 2, to.corner[1]];
  const path = `M${x1},${y1} C${x1},${y1 + 30} ${x2},${y2 - 30} ${x2},${y2}`;
  return { source: from.id, target: to.id, change: "", path, middle: [(x1 + x2) / 2, (y1 + y2) / 2] };
}

/** @param {string} name @param {number} number the agent's place in the team, which gives its colour */
function avatar(name, number) {
  const made = element("span", { className: "avatar", ariaHidden: "true", dataset: { initial: [...name][0] } });
  made.style.setProperty("--hue", HUES[number % HUES.length] ?? 0);
  return made;
}

/** @param {import("./session.js").Line} line */
function drawLine({ icon: name, text, tone, rows }) {
  const words = element("span", { className: "clamp", dir: "auto", title: text }, text);
  words.style.setProperty("--rows", rows);
  return element("div", { className: "line", dataset: { tone } }, icon(name), words);
}

function mark(box, { change, tone }, isSelected, ariaLabel) {
  if (box.dataset.change !== change || box.dataset.tone !== tone) Object.assign(box.dataset, { change, tone });
  const attributes = { ariaCurrent: String(isSelected), ariaLabel };
  for (const [name, value] of Object.entries(attributes)) if (box[name] !== value) box[name] = value;
}

function menuButton(title) {
  return Object.assign(iconButton("more_horiz", `Actions for ${title}`), {
    className: "icon-button more",
    tabIndex: -1,
  });
}

/**
 * @param {HTMLElement} box
 * @param {import("./session.js").StepNode} node
 * @param {{picture: Picture, findings: Finding[], isSelected: boolean, isEditable: boolean, inputs: string[],
 *   activity?: {heading: string, text: string}}} context
 */
export function drawNode(box, node, { picture, findings, isSelected, isEditable, inputs, activity }) {
  const team = node.agents.map((id) => {
    const number = picture.cards.findIndex((card) => card.id === id);
    return [picture.cards[number]?.title ?? id, number];
  });
  const [author, ...reviewers] = team.map(([name]) => name);
  const who = [author ?? "Nobody yet", reviewers.length && `reviewed by ${reviewers.join(" and ")}`]
    .filter(Boolean)
    .join(", ");
  const said = [
    `Step: ${node.title}`,
    who,
    inputs.length && `After ${inputs.join(" and ")}`,
    ...node.lines.map((line) => line.text),
  ];
  mark(box, node, isSelected, said.filter(Boolean).join(". "));
  const place = `translate: ${node.corner[0]}px ${node.corner[1]}px; width: ${picture.nodeWidth}px; height: ${node.height}px`;
  if (box.place !== place) box.style.cssText = box.place = place;
  const canEdit = isEditable && node.change !== "removed";
  fill(box, [node.title, node.titleRows, node.lines, team, findings, canEdit, activity], () => [
    element(
      "div",
      { className: "title clamp", dir: "auto", title: node.title, style: `--rows: ${node.titleRows}` },
      node.title,
    ),
    element("div", { className: "who", title: who }, ...team.map((one) => avatar(...one)), element("span", {}, who)),
    ...node.lines.map(drawLine),
    node.tone === "running" &&
      element(
        "div",
        { className: "activity" },
        element("b", {}, activity?.heading ?? ""),
        element("div", { dir: "auto" }, element("span", {}, activity?.text ?? "")),
      ),
    ...strips(findings),
    canEdit && menuButton(node.title),
    canEdit && element("div", { className: "port", title: "Drag to connect, or click to add a step" }, icon("add")),
    canEdit &&
      element(
        "div",
        { className: "zones", ariaHidden: "true" },
        element("div", { dataset: { how: "replace", label: "Does it" } }),
        element("div", { dataset: { how: "add", label: "Reviews it" } }),
      ),
  ]);
}

/** @param {HTMLElement} box @param {import("./session.js").Card} card @param {number} number */
export function drawCard(box, card, number, { findings, isSelected, isEditable }) {
  const tools = card.tools.join(", ");
  const said = [`Agent: ${card.title}`, tools && `Tools: ${tools}`, ...card.lines.map((line) => line.text)];
  mark(box, card, isSelected, said.filter(Boolean).join(". "));
  fill(box, [card, number, findings, isEditable], () => [
    element(
      "div",
      { className: "who" },
      avatar(card.title, number),
      element("span", { className: "title", dir: "auto" }, card.title),
    ),
    tools && drawLine({ icon: "build", text: tools, tone: "plain", rows: 1 }),
    ...card.lines.map(drawLine),
    ...strips(findings),
    isEditable && card.change !== "removed" && menuButton(card.title),
  ]);
}

/** A finding that concerns no row: a missing role, or the team or the plan as a whole. @param {Finding} finding */
export function drawLooseFinding(box, finding) {
  const title = finding.role ? `Missing: ${finding.role}` : `The whole ${finding.table}`;
  box.ariaLabel = title;
  fill(box, finding, () => [element("div", { className: "title", dir: "auto" }, title), ...strips([finding])]);
}

/** @param {HTMLElement} box @param {import("./session.js").Edge} edge @param {[string, string]} titles of its ends */
export function drawEdge(box, edge, [from, to], isSelected, isEditable) {
  Object.assign(box.dataset, { change: edge.change, isSelected });
  fill(box, [edge, from, to, isEditable], () => {
    const [x, y] = edge.path.split(" ").at(-1).split(",");
    const style = `left: ${edge.middle[0]}px; top: ${edge.middle[1]}px`;
    const buttons = [
      Object.assign(iconButton("add", `Insert a step between ${from} and ${to}`), { value: "insert" }),
      Object.assign(iconButton("content_cut", `Cut the edge from ${from} to ${to}`), { value: "cut" }),
    ];
    const handover = { className: "handover", style, title: edge.opening, tabIndex: -1 };
    return [
      svg(
        "svg",
        { "aria-hidden": "true" },
        svg("path", { class: "hit", d: edge.path }),
        svg("path", { class: "wire", d: edge.path }),
        svg("path", { class: "arrow", d: `M${x},${y} l-4.5,-7 h9 z` }),
      ),
      edge.label && element("button", { ...handover, ariaLabel: `${from} gave ${to} ${edge.label}` }, edge.label),
      isEditable && edge.change !== "removed" && element("div", { className: "edge-buttons", style }, ...buttons),
    ];
  });
}
