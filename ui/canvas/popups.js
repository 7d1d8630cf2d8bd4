/**
 * Menus, one-line prompts and cards that float beside an element. One is open at a time, and no redraw touches it.
 *
 * @typedef {() => HTMLElement | null} Anchor looked up for each frame, since a redraw may replace the element
 * @typedef {{label: string, run: () => void, hint?: string, isChecked?: boolean}} Option
 */

import { element, icon } from "../components/dom.js";

const GAP = 8;
const MAX_OPTIONS = 60;
/** @type {((refocuses: boolean) => void) | null} */
let closeOpen = null;

export function closePopup(refocuses = true) {
  closeOpen?.(refocuses);
}

/**
 * @param {HTMLElement} popup
 * @param {Anchor} anchor
 * @param {{place?: "below" | "beside" | "over", onClose?: () => void}} [options]
 */
export function openPopup(popup, anchor, { place = "below", onClose } = {}) {
  closePopup(false);
  const open = new AbortController();
  const [{ signal }, opener] = [open, document.activeElement];
  closeOpen = (refocuses) => {
    closeOpen = null;
    open.abort();
    const own = anchor()?.closest(".node, .card, button");
    if (refocuses) (own ?? opener)?.focus({ preventScroll: true });
    popup.remove();
    onClose?.();
  };
  popup.classList.add("canvas-popup");
  popup.popover = "manual";
  anchor().closest(".canvas, .design-tables").after(popup); // where it gets the theme's colours
  popup.showPopover();
  addEventListener("pointerdown", ({ target }) => popup.contains(target) || closePopup(false), {
    signal,
    capture: true,
  });
  addEventListener("pagehide", () => closePopup(false), { signal });
  popup.addEventListener("keydown", (event) => {
    event.stopPropagation();
    if (event.key === "Escape") closePopup();
  });
  const follow = () => {
    if (signal.aborted) return;
    if (!popup.isConnected) return closePopup(false);
    if (anchor()) position(popup, anchor().getBoundingClientRect(), place);
    requestAnimationFrame(follow);
  };
  follow();
}

/** @param {HTMLElement} popup @param {DOMRect} box @param {string} place */
function position(popup, box, place) {
  const { offsetWidth: width, offsetHeight: height } = popup;
  const isAbove = box.bottom + GAP + height > innerHeight && box.top > height + GAP;
  let [left, top] = [box.left, isAbove ? box.top - GAP - height : box.bottom + GAP];
  if (place === "over") [left, top] = [box.left + (box.width - width) / 2, box.top + (box.height - height) / 2];
  if (place === "beside" && box.left > width + 2 * GAP) [left, top] = [box.left - GAP - width, box.top];
  if (place === "beside" && box.right + width + 2 * GAP < innerWidth * 0.7) [left, top] = [box.right + GAP, box.top];
  popup.style.left = `${Math.max(GAP, Math.min(left, innerWidth - width - GAP))}px`;
  popup.style.top = `${Math.max(GAP, Math.min(top, innerHeight - height - GAP))}px`;
}

/**
 * A list that typing narrows. If its options can be checked, it stays open for more.
 * @param {Anchor} anchor @param {string} label @param {() => Option[]} options
 */
export function openMenu(anchor, label, options) {
  const list = element("div", { role: "listbox", id: "canvas-options", ariaLabel: label });
  const filter = element("input", { role: "combobox", ariaLabel: label, ariaExpanded: "true", placeholder: label });
  filter.setAttribute("aria-controls", list.id);
  let [shown, at] = [[], 0];

  const draw = () => {
    const words = filter.value.trim().toLowerCase();
    const isExact = ({ label, hint }) =>
      Number(words !== "" && [label, hint].some((one) => one?.toLowerCase() === words));
    const found = options().filter((option) => isExact(option) || option.label.toLowerCase().includes(words));
    shown = found.sort((one, other) => isExact(other) - isExact(one)).slice(0, MAX_OPTIONS);
    at = Math.max(0, Math.min(at, shown.length - 1));
    const more = found.length > MAX_OPTIONS ? "Type to find the others." : shown.length ? "" : "There is none.";
    list.replaceChildren(...shown.map(drawOption), more && element("div", { className: "faint" }, more));
    filter.setAttribute("aria-activedescendant", `canvas-option-${at}`);
    list.children[at]?.scrollIntoView({ block: "nearest" });
  };
  const drawOption = (option, index) => {
    const { isChecked } = option;
    const made = element(
      "div",
      { role: "option", id: `canvas-option-${index}`, ariaSelected: String(index === at), ariaChecked: isChecked },
      isChecked !== undefined && icon(isChecked ? "check_box" : "check_box_outline_blank"),
      element("span", { dir: "auto" }, option.label),
      option.hint && element("kbd", { ariaHidden: "true" }, option.hint),
    );
    made.onpointerdown = (event) => event.preventDefault();
    made.onclick = (event) => event.detail < 2 && choose(option);
    return made;
  };
  const choose = (option) => {
    if (option.isChecked === undefined) closePopup();
    option.run();
    if (option.isChecked === undefined) return;
    filter.select();
    draw();
  };

  filter.oninput = () => {
    at = 0;
    draw();
  };
  filter.onkeydown = (event) => {
    if (event.isComposing) return;
    if (event.key === "Tab") return closePopup();
    if (event.key === "Enter") shown[at] && choose(shown[at]);
    else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      at = (at + shown.length + (event.key === "ArrowDown" ? 1 : -1)) % (shown.length || 1);
      draw();
    } else return;
    event.preventDefault();
  };
  openPopup(element("div", { className: "menu" }, filter, list), anchor);
  draw();
  filter.focus({ preventScroll: true });
}

/**
 * A field over the anchor. Leaving it in any way but Escape saves its text.
 * @param {Anchor} anchor @param {string} label @param {string} text @param {(text: string) => void} save
 */
export function openPrompt(anchor, label, text, save) {
  const field = element("input", { value: text, ariaLabel: label, placeholder: label, dir: "auto" });
  field.onkeydown = (event) => {
    if (event.key === "Escape") field.value = text;
    if (event.isComposing || !["Enter", "Tab"].includes(event.key)) return;
    event.preventDefault();
    closePopup();
  };
  const onClose = () => field.value.trim() && field.value !== text && save(field.value.trim());
  openPopup(element("div", { className: "prompt" }, field), anchor, { place: "over", onClose });
  field.focus({ preventScroll: true });
  field.select();
}
