// Keys pressed while something is on its way are meant for it. They wait, and are then pressed again in order.

const LONGEST_WAIT = 10_000;
const WRITTEN_IN = "textarea, input:is([type=text], [type=search], :not([type]))";
const NAMED = ["Enter", "Escape", "Backspace", "Tab", "Home", "End", "PageUp", "PageDown", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"];
const SHOWN_AS = { Enter: "↵", Backspace: "⌫" };

// AltGr, which some layouts need for a bracket, reads as Ctrl and Alt.
export const isCommand = (event) => (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");

// A dialog that has closed can keep the focus until the page is next drawn.
const isShut = (element) => element.closest("dialog:not([open])");

export class Ahead {
  #keys = [];
  #wait = null;

  // `pending` gives the promise of whatever a key should wait for, if anything.
  constructor({ pending, onTimeout }) {
    Object.assign(this, { pending, onTimeout });
    addEventListener("keydown", (event) => this.#keydown(event), { capture: true });
  }

  async during(work) {
    const wait = (this.#wait = Symbol());
    const timer = setTimeout(() => this.#wait === wait && (this.onTimeout(), (this.#wait = null)), LONGEST_WAIT);
    try {
      await work;
    } finally {
      clearTimeout(timer);
      if (this.#wait === wait) this.#resume();
    }
  }

  // What they were meant for did not come, and as commands they could do anything. Returns them as text.
  drop() {
    return this.#keys.splice(0).map(({ key }) => (key.length === 1 ? key : (SHOWN_AS[key] ?? ""))).join("");
  }

  // The pointer has taken over.
  end() {
    this.#wait = null;
    return this.drop();
  }

  #keydown(event) {
    const { key, shiftKey, target } = event;
    const ctrlKey = isCommand(event);
    // The browser's own shortcuts never wait.
    if (event.isComposing || (ctrlKey ? key !== "Enter" : key.length > 1 && !NAMED.includes(key))) return;
    const pending = !this.#wait && (isShut(target) ? Promise.resolve() : this.pending(event));
    if (pending) this.during(pending);
    if (!this.#wait) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (!event.isTrusted) this.#keys.unshift({ key, shiftKey, ctrlKey });
    else if (!event.repeat) this.#keys.push({ key, shiftKey, ctrlKey });
  }

  #resume() {
    this.#wait = null;
    while (this.#keys.length && !this.#wait) {
      if (isShut(document.activeElement)) document.activeElement.blur();
      const [pressed, target] = [this.#keys.shift(), document.activeElement];
      if (target.dispatchEvent(new KeyboardEvent("keydown", { ...pressed, bubbles: true, cancelable: true })) && !pressed.ctrlKey) imitate(pressed, target);
    }
  }
}

// The browser does nothing of its own for a key that a script presses.
function imitate({ key, shiftKey }, target) {
  const text = key.length === 1 ? key : key === "Enter" && target.matches("textarea") ? "\n" : "";
  if (key === "Escape") target.closest("dialog")?.close();
  else if (key === "Tab") tabFrom(target, shiftKey ? -1 : +1);
  else if (target.matches(WRITTEN_IN) && (text || key === "Backspace")) write(target, text);
  else if (target.matches("select") && text) choose(target, text);
  else if (key === " " && target.matches("button, summary, [type=checkbox]")) target.click();
  else if (key === "Enter" && target.matches("a, button, summary")) target.click();
  else if (key === "Enter" && target.matches("dialog input")) target.form?.requestSubmit();
}

// No text deletes.
function write(field, text) {
  const { selectionStart: start, selectionEnd: end } = field;
  field.setRangeText(text, text || start < end ? start : Math.max(start - 1, 0), end, "end");
  field.dispatchEvent(new InputEvent("input", { bubbles: true }));
}

const spelt = new WeakMap();

function choose(select, letter) {
  const start = spelt.set(select, (spelt.get(select) ?? "") + letter.toLowerCase()).get(select);
  const option = [...select.options].find(({ text }) => text.toLowerCase().startsWith(start));
  if (!option) return;
  option.selected = true;
  for (const type of ["input", "change"]) select.dispatchEvent(new Event(type, { bubbles: true }));
}

function tabFrom(field, by) {
  const isStop = (each) => each === field || (each.checkVisibility() && !each.matches("fieldset, :disabled, [type=radio]:not(:checked)"));
  const stops = [...(field.form?.elements ?? [])].filter(isStop);
  stops[stops.indexOf(field) + by]?.focus();
}
