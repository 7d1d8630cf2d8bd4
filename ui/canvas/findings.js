/**
 * Findings on the canvas: a strip on the node or card that each concerns, and the card on which it is decided.
 *
 * @typedef {import("./session.js").Finding} Finding
 * @typedef {import("./popups.js").Anchor} Anchor
 */

import { element, icon } from "../components/dom.js";
import { closePopup, openPopup } from "./popups.js";

/** As in picture.py, which leaves room for them. */
const MAX_STRIPS = 2;

/** @param {Finding} finding */
export const isUndecided = (finding) => finding.state !== "accepted";

/** @param {Finding[]} findings those of one row */
export function strips(findings) {
  const sorted = findings.toSorted((one, other) => isUndecided(other) - isUndecided(one));
  return sorted.slice(0, MAX_STRIPS).map((finding, index) => {
    const hidden = index === MAX_STRIPS - 1 ? findings.length - MAX_STRIPS : 0;
    const ariaLabel = `${isUndecided(finding) ? "Finding" : "Accepted finding"}: ${finding.problem}`;
    return element(
      "button",
      { className: "finding", ariaLabel, dataset: { finding: finding.id, state: finding.state } },
      icon(isUndecided(finding) ? "comment" : "check"),
      element("span", { className: "clamp", dir: "auto" }, finding.problem),
      hidden > 0 && element("b", {}, `+${hidden}`),
    );
  });
}

/** A button that ignores the second half of a double click, which would decide the next finding unseen. */
function button(label, act, className = "") {
  const onkeydown = (event) => event.repeat && event.preventDefault();
  return element("button", { className, onkeydown, onclick: (event) => event.detail < 2 && act() }, label);
}

/**
 * Text fields whose text is kept until it is sent, also across a reload.
 * @param {string} name @param {Record<string, string>} texts by label @param {string} action
 * @param {(...texts: string[]) => void} send @param {boolean} [needsText]
 */
function form(name, texts, action, send, needsText = true) {
  const kept = JSON.parse(sessionStorage.getItem(name)) ?? Object.values(texts);
  const fields = kept.map((value) => element("textarea", { value, rows: 3, dir: "auto" }));
  const typed = () => fields.map((field) => field.value);
  const submit = () => {
    if (needsText && !fields[0].value.trim()) return fields[0].focus();
    sessionStorage.removeItem(name);
    send(...typed());
  };
  return element(
    "div",
    {
      className: "fields",
      oninput: () => sessionStorage.setItem(name, JSON.stringify(typed())),
      onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && submit(),
    },
    ...Object.keys(texts).map((label, index) => element("label", {}, label, fields[index])),
    element("div", { className: "buttons" }, button(action, submit, "primary"), button("Close", closePopup)),
  );
}

/**
 * Opens a finding's card. Deciding it opens the next undecided one.
 * @param {object} session @param {Finding} finding @param {(finding: Finding) => Anchor} reveal
 */
export function openFinding(session, finding, reveal) {
  const { findings } = session;
  const at = findings.indexOf(finding);
  const others = [...findings.slice(at + 1), ...findings.slice(0, at)];
  const goOn = (isWanted) => {
    const next = others
      .map(({ id }) => session.findings.find((one) => one.id === id))
      .find((one) => one && isWanted(one));
    if (next) openFinding(session, next, reveal);
    else closePopup();
  };
  const decide = (state, more) => {
    session.send("decide", { finding: finding.id, state, ...more });
    goOn((one) => state !== "open" && isUndecided(one));
  };
  const open = findings.filter((one) => one.state === "open");
  const acceptAll = () => {
    session.send("accept_all", { findings: open.map(({ id }) => id) });
    closePopup();
  };
  const body = element("div");
  const show = (...parts) => {
    body.replaceChildren(...parts.filter(Boolean));
    body.querySelector("textarea, button").focus({ preventScroll: true });
  };
  const name = `finding ${session.key} ${finding.id}`;
  const text = (className, words) => words && element("p", { className, dir: "auto" }, words);
  const wording = { Problem: finding.problem, Suggestion: finding.suggestion };
  const reword = () =>
    show(form(`${name} wording`, wording, "Accept in these words", (...wording) => decide("accepted", { wording })));
  const override = () => {
    const send = (reason) => decide("overridden", { reason });
    const reason = { "Reason (optional; the observers are told)": "" };
    show(text("", finding.problem), form(`${name} reason`, reason, "Override it", send, false));
  };
  const choices = isUndecided(finding)
    ? [
        button("Accept", () => decide("accepted"), "primary"),
        finding.canReword && button("Reword", reword),
        button("Override", override),
      ]
    : [button("Reopen", () => decide("open"))];

  const place = others.length ? ` · ${at + 1} of ${findings.length}` : "";
  const card = element(
    "div",
    { className: "decision", role: "dialog", ariaLabel: `Finding: ${finding.problem}` },
    text("faint", `${finding.source}${place}${isUndecided(finding) ? "" : " · accepted"}`),
    body,
  );
  openPopup(card, reveal(finding), { place: "beside" });
  show(
    text("", finding.problem),
    text("suggestion", finding.suggestion && `Suggestion: ${finding.suggestion}`),
    text("faint", finding.hint),
    element("div", { className: "buttons" }, ...choices),
    element(
      "div",
      { className: "buttons" },
      others.length > 0 && button("Next finding", () => goOn(() => true), "link"),
      open.length > 1 && button(`Accept all ${open.length}`, acceptAll, "link"),
    ),
  );
}

/** Opens the form for a finding of the user's own. @param {Anchor} anchor @param {string} target "" for the design */
export function openOwnFinding(session, anchor, target) {
  const send = (problem, suggestion) => {
    session.send("criticise", { target, problem, suggestion });
    closePopup();
  };
  const ariaLabel = `Your finding on ${target ? session.label(target) : "the whole design"}`;
  const texts = { "What is wrong": "", "How to fix it (optional)": "" };
  const card = element(
    "div",
    { className: "decision", role: "dialog", ariaLabel },
    element("p", { className: "faint" }, ariaLabel),
    form(`own finding ${session.key} ${target}`, texts, "Add the finding", send),
  );
  openPopup(card, anchor, { place: "beside" });
  card.querySelector("textarea").focus({ preventScroll: true });
}
