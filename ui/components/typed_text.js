// Streamlit sends a field's text when the field loses the focus, and a form's when it is submitted. Until then the text
// is only in the field. This script sends it in cases that Streamlit misses, and keeps drafts in sessionStorage.

const FIELDS = ".stTextInput input, .stTextArea textarea, .stNumberInput input";
const FORM = "[data-testid=stForm]";
const SUBMIT_BUTTONS = ".stFormSubmitButton button, [data-testid=stBaseButton-primary], [class*=st-key-send-] button";
const ERROR = "[data-testid=stAlertContentError]";
// The key suffix that `Fields` increments when the stored value has changed elsewhere.
const REVISION = /-_r\d+$/;
// A counter such as " #2" in a key, incremented to clear its field. A reload resets it.
const RESET_COUNTER = /--\d+/g;

const widgetOf = (field) => field.closest(".stElementContainer");
const keyOf = (field) => [...(widgetOf(field)?.classList ?? [])].find((name) => name.startsWith("st-key-")) ?? "";
const nameOf = (field) => keyOf(field).replace(REVISION, "").replace(RESET_COUNTER, "");
const autosaves = (field) => REVISION.test(keyOf(field)) && !field.closest(FORM);
const isRefused = (field) => Boolean(widgetOf(field).nextElementSibling?.querySelector("[class*=st-key-refused-]"));
// Detected by the show-password button, which may have changed the input's type to text.
const isPassword = (field) => Boolean(field.parentElement.querySelector("button[aria-pressed]"));
const afterDrawing = (act) => requestAnimationFrame(() => requestAnimationFrame(act));
const isIdle = () => Boolean(document.querySelector("[data-test-script-state=notRunning]"));

/** Waits until `isTrue()`, for at most 60 frames. */
async function waitUntil(isTrue) {
  for (let frames = 0; frames < 60 && !isTrue(); frames++) await new Promise(requestAnimationFrame);
}

/** Makes Streamlit send the field's text, wherever the focus is. */
function commit(field) {
  field.dispatchEvent(new FocusEvent("focusout", { bubbles: true }));
}

/** Sets the value through the native setter, since React ignores a plain assignment. */
function fill(field, text) {
  Object.getOwnPropertyDescriptor(Object.getPrototypeOf(field), "value").set.call(field, text);
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

class Drafts {
  constructor(owner) {
    this.item = `typed text of ${owner}`;
    /** Drafts by field name: the `text`, and the values that it was typed `over`. */
    this.kept = new Map(JSON.parse(sessionStorage.getItem(this.item)));
    /** Drafts that were just sent and may still be refused, by field. */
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
    for (const field of [...document.querySelectorAll(FIELDS)].filter((one) => autosaves(one) && isRefused(one))) {
      this.kept.set(nameOf(field), { over: [], text: field.value, isRefused: true });
    }
    sessionStorage.setItem(this.item, JSON.stringify([...this.kept].filter(([, draft]) => !draft.isSecret)));
  }
}

class TypedText {
  constructor(owner) {
    this.drafts = new Drafts(owner);
    /** The focused field, once something is typed in it. */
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
      this.typing.value += key; // a rerun removed the field, and is about to redraw it
      this.drafts.update(this.typing);
      event.preventDefault();
    }
  }

  /** Commits the focused field. A click on a table does not move the focus, so its text would stay unsent. */
  pointerdown({ target }) {
    const field = document.activeElement;
    this.isSaving = field === this.typing && autosaves(field);
    this.drafts.keepRefused();
    if (!field.matches(FIELDS)) this.typing = null;
    else if (!widgetOf(field).contains(target)) commit(field);
  }

  async click(event) {
    const link = event.target.closest("a[href]");
    // The first click may have emptied the form, and the second would send that in place of the text.
    if (event.detail > 1 && event.target.closest(".stFormSubmitButton")) event.stopPropagation();
    if (event.target.closest(SUBMIT_BUTTONS)) this.send(event.target.closest(FORM));
    if (!link || !this.isSaving || event.ctrlKey || event.metaKey) return;
    // A navigation message carries no field values, and would replace the pending one that does. So delay it.
    this.isSaving = false;
    event.preventDefault();
    event.stopPropagation();
    await waitUntil(() => !isIdle());
    await waitUntil(isIdle);
    link.click();
  }

  focusout({ target, relatedTarget }) {
    if (!target.matches?.(FIELDS)) return;
    // Streamlit sends nothing if Tab moves to the field's own button, such as show-password.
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
    if (autosaves(field)) this.drafts.kept.delete(nameOf(field));
  }

  /** Marks a form's fields as sent. With null, marks the fields outside any form. */
  send(form) {
    this.typing = null;
    for (const field of document.querySelectorAll(FIELDS)) if (field.closest(FORM) === form) this.drafts.send(field);
  }

  /** Restores drafts after the next draw, since a new field is drawn empty before it gets its value. */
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
    if (hadCursor) {
      this.typing = field;
      field.focus();
    } else afterDrawing(() => commit(field));
  }

  reportGone() {
    const field = this.typing;
    if (field?.isConnected !== false || !isIdle()) return;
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
