/** Building and updating elements. Text goes in as text, never as markup. */

/**
 * @param {string} tag
 * @param {object} [properties]
 * @param {...(Node | string | false | undefined)} children those that are false or missing are left out
 * @returns {HTMLElement}
 */
export function element(tag, properties = {}, ...children) {
  const { dataset, ...rest } = properties;
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(rest)) {
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else made[name] = value;
  }
  Object.assign(made.dataset, dataset);
  made.append(...children.filter(Boolean));
  return made;
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {...Node} children */
export function svg(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** @param {string} name in Material Symbols, which Streamlit loads */
export function icon(name) {
  return element("span", { className: "icon", ariaHidden: "true", dataset: { icon: name } });
}

/** @param {string} name @param {string} label @param {(event: MouseEvent) => void} [onclick] */
export function iconButton(name, label, onclick) {
  return element("button", { className: "icon-button", ariaLabel: label, title: label, onclick }, icon(name));
}

/** Replaces an element's children, unless they already show `state`. @param {() => (Node | false)[]} children */
export function fill(parent, state, children) {
  const shown = JSON.stringify(state);
  if (parent.shown === shown) return;
  const hadFocus = parent.contains(document.activeElement);
  parent.shown = shown;
  parent.replaceChildren(...children().filter(Boolean));
  if (hadFocus) parent.focus({ preventScroll: true });
}

/**
 * Makes a parent's children match a list. Each item keeps its element, and the one with the focus is never moved.
 * @template {{id: string}} Item
 * @param {HTMLElement} parent
 * @param {Item[]} items
 * @param {object} how
 * @param {(item: Item) => HTMLElement} how.create
 * @param {(child: HTMLElement, item: Item, index: number) => void} how.update
 * @param {(child: HTMLElement) => void} [how.remove] called before an element is removed
 * @param {(id: string) => string} [how.resolve] an element's present id, if ids can change
 */
export function reconcile(parent, items, { create, update, remove, resolve = (id) => id }) {
  const wanted = new Set(items.map((item) => item.id));
  const children = new Map();
  for (const child of [...parent.children]) {
    const id = resolve(child.dataset.id);
    if (wanted.has(id) && !children.has(id)) children.set(id, child);
    else {
      remove?.(child);
      child.remove();
    }
  }
  let next = parent.firstElementChild;
  for (const [index, item] of items.entries()) {
    const child = children.get(item.id) ?? create(item);
    if (child.dataset.id !== item.id) child.dataset.id = item.id;
    if (child === next || child.contains(document.activeElement)) next = child.nextElementSibling;
    else parent.insertBefore(child, next);
    update(child, item, index);
  }
}
