// Streamlit sends a field's text when the field loses the focus, and a form's when it is submitted. Until then the text
// is only in the field. This script sends it where Streamlit would not, and keeps a draft of it for the browser's tab.

const FIELDS = ".stTextInput input, .stTextArea textarea, .stNumberInput input";
const FORM = "[data-testid=stForm]";
const SENDS = ".stFormSubmitButton button, [data-testid=stBaseButton-primary], [class*=st-key-send-] button";
const ERROR = "[data-testid=stAlertContentError]";
// `Fields` ends a key with this, and counts it up when the stored value has changed elsewhere.
const REVISION = /-_r\d+$/;
// A key is counted up with " #2" to empty its field. A reload starts that count again.
const RENEWAL = /--\d+/g;

const widgetOf = (field) => field.closest(".stElementContainer");
const keyOf = (field) => [...(widgetOf(field)?.classList ?? [])].find((name) => name.startsWith("st-key-")) ?? "";
const nameOf = (field) => keyOf(field).replace(REVISION, "").replace(RENEWAL, "");
const savesItself = (field) => REVISION.test(keyOf(field)) && !field.closest(FORM);
const isRefused = (field) => Boolean(widgetOf(field).nextElementSibling?.querySelector("[class*=st-key-refused-]"));
// Its eye may have turned it into a plain field.
const isPassword = (field) => Boolean(field.parentElement.querySelector("button[aria-pressed]"));
const afterDrawing = (act) => requestAnimationFrame(() => requestAnimationFrame(act));
const isAtRest = () => Boolean(document.querySelector("[data-test-script-state=notRunning]"));

/** Waits until it is true, or for a second of drawing. */
async function briefly(isTrue) {
  for (let frames = 0; frames < 60 && !isTrue(); frames++) await new Promise(requestAnimationFrame);
}

/** Makes Streamlit send the field's text, wherever the focus is. */
function commit(field) {
  field.dispatchEvent(new FocusEvent("focusout", { bubbles: true }));
}

/** React ignores a value that is assigned in the usual way. */
function fill(field, text) {
  Object.getOwnPropertyDescriptor(Object.getPrototypeOf(field), "value").set.call(field, text);
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

class Drafts {
  constructor(owner) {
    this.item = `typed text of ${owner}`;
    /** By a field's name: its `text`, and the values that this was typed `over`. */
    this.kept = new Map(JSON.parse(sessionStorage.getItem(this.item)));
    /** By field, the drafts that were just sent, and may yet be refused. */
    this.sent = new Map();
  }

  begin(field, isSecret) {
    const first = this.kept.get(nameOf(field))?.over[0] ?? field.value;
    if (nameOf(field)) this.kept.set(nameOf(field), { over: [first, field.value], text: field.value, isSecret });
  }

  update(field) {
    const draft = this.kept.get(nameOf(field));
    if (draft) draft.text = field.value;
  }

  send(field) {
    if (this.kept.has(nameOf(field))) this.sent.set(field, this.kept.get(nameOf(field)));
    this.kept.delete(nameOf(field));
  }

  keepRefused() {
    for (const [field, draft] of this.sent) {
      if (!field.isConnected || field.value !== draft.text) this.sent.delete(field);
      else if (document.querySelector(ERROR)) this.kept.set(nameOf(field), draft);
    }
  }

  store() {
    for (const field of [...document.querySelectorAll(FIELDS)].filter((one) => savesItself(one) && isRefused(one))) {
      this.kept.set(nameOf(field), { over: [], text: field.value, isRefused: true });
    }
    sessionStorage.setItem(this.item, JSON.stringify([...this.kept].filter(([, draft]) => !draft.isSecret)));
  }
}

class TypedText {
  constructor(owner) {
    this.drafts = new Drafts(owner);
    /** The field with the cursor, once something is typed in it. */
    this.typing = null;
    this.filled = new WeakSet();
    for (const type of ["beforeinput", "input", "keydown", "pointerdown", "click", "focusout", "pagehide"]) {
      window.addEventListener(type, (event) => this[type](event), true);
    }
    const changes = { subtree: true, childList: true, attributeFilter: ["value", "data-test-script-state"] };
    new MutationObserver(() => this.restoreSoon()).observe(document.body, changes);
    this.restoreSoon();
  }

  beforeinput({ target }) {
    if (!target.matches(FIELDS) || target === this.typing) return;
    [this.typing, this.address] = [target, location.href];
    this.filled.add(target);
    this.drafts.begin(target, this.page.data.has_secrets || isPassword(target));
  }

  input({ target }) {
    if (target === this.typing) this.drafts.update(target);
  }

  keydown(event) {
    const { target, key } = event;
    if (key === "Escape") this.typing = null;
    if (key === "Enter" && target.matches(FIELDS) && (target.matches("input") || event.ctrlKey || event.metaKey)) {
      const hint = widgetOf(target).querySelector("[data-testid=InputInstructions]");
      if (!target.closest(FORM)) this.leave(target);
      else if (hint?.textContent.includes("submit") ?? true) this.send(target.closest(FORM));
    }
    if (this.typing?.isConnected === false && key.length === 1 && !event.ctrlKey && !event.metaKey) {
      this.typing.value += key; // the page took the field away, and is about to bring it back
      this.drafts.update(this.typing);
      event.preventDefault();
    }
  }

  /** A table keeps the focus from moving, so a click on one would leave the text unsent. */
  pointerdown({ target }) {
    const field = document.activeElement;
    this.isSaving = field === this.typing && savesItself(field);
    this.drafts.keepRefused();
    if (!field.matches(FIELDS)) this.typing = null;
    else if (!widgetOf(field).contains(target)) commit(field);
  }

  async click(event) {
    const link = event.target.closest("a[href]");
    // The first click may have emptied the form, and the second would send that in place of the text.
    if (event.detail > 1 && event.target.closest(".stFormSubmitButton")) event.stopPropagation();
    if (event.target.closest(SENDS)) this.send(event.target.closest(FORM));
    if (!link || !this.isSaving || event.ctrlKey || event.metaKey) return;
    // A change of page holds no field's value, and would replace the message that does if it came too soon.
    this.isSaving = false;
    event.preventDefault();
    event.stopPropagation();
    await briefly(() => !isAtRest());
    await briefly(isAtRest);
    link.click();
  }

  focusout({ target, relatedTarget }) {
    if (!target.matches?.(FIELDS)) return;
    // Streamlit sends nothing if Tab leads to the field's own button, such as a password's eye.
    if (widgetOf(target).contains(relatedTarget)) commit(target);
    // Some browsers also report this for a field that is being removed.
    else queueMicrotask(() => target.isConnected && this.leave(target));
  }

  pagehide() {
    this.drafts.keepRefused();
    this.drafts.store();
  }

  leave(field) {
    if (field === this.typing) this.typing = null;
    if (savesItself(field)) this.drafts.kept.delete(nameOf(field));
  }

  /** The fields of a form, or with null those outside any form. */
  send(form) {
    this.typing = null;
    for (const field of document.querySelectorAll(FIELDS)) if (field.closest(FORM) === form) this.drafts.send(field);
  }

  /** A new field is drawn empty at first, and then with its value. */
  restoreSoon() {
    if (this.isWaiting) return;
    this.isWaiting = true;
    const fields = [...document.querySelectorAll(FIELDS)];
    afterDrawing(() => {
      this.isWaiting = false;
      for (const field of fields) if (field.isConnected && !this.filled.has(field)) this.restore(field);
      if ([...document.querySelectorAll(FIELDS)].some((field) => !fields.includes(field))) this.restoreSoon();
      else this.reportGone();
    });
  }

  restore(field) {
    const draft = this.drafts.kept.get(nameOf(field));
    if (!draft || field.disabled) return;
    const hadCursor = this.typing?.isConnected === false && nameOf(this.typing) === nameOf(field);
    if (!draft.isRefused && ![...draft.over, draft.text].includes(field.value)) {
      if (!hadCursor && !(REVISION.test(keyOf(field)) && field.closest(FORM))) return;
      if (field.value) this.report("changed", field);
      draft.over[1] = field.value;
    }
    this.filled.add(field);
    if (field.value !== draft.text) fill(field, draft.text);
    if (hadCursor) (this.typing = field).focus();
    else afterDrawing(() => commit(field));
  }

  reportGone() {
    const field = this.typing;
    if (field?.isConnected !== false || !isAtRest()) return;
    this.typing = null;
    if (field.value && !isPassword(field) && location.href === this.address) this.report("gone", field);
  }

  report(what, field) {
    this.page.setTriggerValue("interrupted", { what, label: field.ariaLabel ?? "", text: field.value });
  }
}

export default function (page) {
  window.typedText ??= new TypedText(page.data.owner);
  window.typedText.page = page;
}
