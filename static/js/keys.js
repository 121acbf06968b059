// The keyboard. A key presses a control that the mouse could press too, and never fires while someone types.

import { isCommand } from "./ahead.js";
import { isItem } from "./lines.js";

export const TYPED_INTO = "input:not([type=checkbox]), textarea, select";
const NOT_ON_OFFER = "You cannot do that to this item now.";

const byId = (id) => document.getElementById(id);
const usable = (element) => element?.checkVisibility() && !element.matches(":disabled");
const words = (element) => element.textContent.trim().replace(/\s+/g, " ");

export class Keys {
  // Whether the reader last used the keyboard, and not the pointer.
  areInUse = false;

  constructor(parts) {
    Object.assign(this, parts);
    addEventListener("keydown", (event) => this.#keydown(event));
    addEventListener("pointerdown", () => (this.areInUse = false));
  }

  #keydown(event) {
    const { key, target } = event;
    const withControl = event.ctrlKey || event.metaKey;
    this.areInUse = true;
    if (event.defaultPrevented || event.isComposing) return;
    const dialog = document.querySelector("dialog[open]");
    if (dialog) {
      if (withControl && key === "Enter" && dialog.id === "dialog") dialog.querySelector("footer .primary")?.click();
      if (key === "?" && dialog.id === "help") dialog.close();
      return;
    }
    if (target.matches(TYPED_INTO)) return this.#inField(event);
    if (isCommand(event) && !(withControl && key === "a")) return;
    const name = withControl && key === "a" ? "*" : event.shiftKey && key.startsWith("Arrow") ? `Shift+${key}` : key;
    const isInList = target === document.body || Boolean(target.closest("#rows"));
    const moves = this.#moves(event.repeat, isInList);
    if (name in moves) moves[name]();
    else if (!(name in this.#actions)) return;
    else if (!event.repeat) this.#act(name);
    event.preventDefault();
  }

  #inField(event) {
    const { key, target } = event;
    const leavesSearch = target.form === byId("filters") && target.matches("input") && ["Enter", "ArrowDown", "Escape"].includes(key);
    if (leavesSearch) this.controls.apply(target.name);
    else if (key !== "Escape") return;
    event.preventDefault();
    if (this.pane.element.contains(target)) return this.pane.element.focus();
    target.blur();
  }

  #moves(isRepeat, isInList) {
    const { list } = this;
    const [down, up] = [+1, -1].map((by) => () => this.step(by, isRepeat));
    const [more, fewer] = [+1, -1].map((by) => () => this.#extend(by, isRepeat));
    const jump = (place) => list.lines.length && this.goTo(list.lines[Math.max(0, Math.min(place, list.lines.length - 1))], isRepeat);
    const page = (by) => () => jump(list.lines.indexOf(list.cursor) + by * Math.floor(list.scroller.clientHeight / list.rows.height - 2));
    const inList = {
      ArrowDown: down,
      ArrowUp: up,
      "Shift+ArrowDown": more,
      "Shift+ArrowUp": fewer,
      PageDown: page(+1),
      PageUp: page(-1),
      Home: () => (list.toTop(), jump(0)),
      End: () => jump(Infinity),
      " ": () => this.#act("x"),
    };
    const folding = { ArrowLeft: () => this.#fold(true), ArrowRight: () => this.#fold(false) };
    return { j: down, k: up, J: more, K: fewer, ...(isInList && inList), ...(isInList && list.groups.size && folding) };
  }

  get #actions() {
    const { list, selection, controls } = this;
    const onItem = (id) => () => this.#onItem(() => (usable(byId(id)) ? press(byId(id)) : this.refuse(NOT_ON_OFFER)));
    const onSelection = (id) => () => (selection.isEmpty ? this.refuse("Select some items first, with x.") : press(byId(id)));
    const digits = [..."123456789"].map((digit) => [digit, () => this.#onItem(() => this.#transition(this.#transitions[digit - 1]))]);
    return {
      ...Object.fromEntries(digits),
      x: () => list.cursor !== null && selection.toggle(list.cursor),
      "*": () => selection.widen(),
      // An item that is already theirs has no button, and is as they want it.
      t: () => this.#onItem(() => (usable(byId("assignee")) ? press(byId("take")) : this.refuse(NOT_ON_OFFER))),
      c: onItem("comment"),
      s: () => this.#onItem(() => (byId("wake") ? press(byId("wake")) : this.#pickSnooze())),
      l: onItem("new-tag"),
      w: onItem("watch"),
      e: onItem("edit"),
      a: () => this.#onItem(() => this.#pickAssignee()),
      m: () => this.#onItem(() => this.#pickTransition()),
      b: () => (selection.isEmpty ? onSelection()() : this.#pickFrom("On the selection", [...selection.bar.querySelectorAll(".wrapping button"), ...selection.bar.querySelectorAll(".menu button, .link")])),
      A: onSelection("bulk-assign"),
      C: onSelection("bulk-comment"),
      M: onSelection("bulk-transition"),
      S: onSelection("bulk-snooze"),
      "/": () => byId("search").select(),
      v: () => this.#pickView(),
      V: () => this.#pickFrom("This view", document.querySelectorAll("#heading .menu :is(a, button), #widen")),
      o: () => this.#pickFrom("Sort by", byId("head").querySelectorAll("[data-sort]")),
      g: () => this.#pickOption("Group", byId("filters").elements.group, () => controls.apply()),
      f: () => list.groups.size && (list.toTop(), controls.foldAll(list.order.length > 0)),
      n: () => press(byId("new-item")),
      "[": () => byId("toggle-navigation").click(),
      "?": () => byId("help").showModal(),
      Escape: () => this.#escape(),
    };
  }

  #act(name) {
    this.#awaiting(this.#actions[name]);
  }

  #awaiting(action) {
    const work = action();
    if (work instanceof Promise) this.ahead.during(work);
  }

  async #onItem(action) {
    const { list, pane } = this;
    if (isItem(list.cursor) && list.cursor !== pane.id) this.goTo(list.cursor);
    const { id } = pane;
    if (!id) return this.refuse("Open an item first, with j.");
    await pane.settled();
    if (id !== pane.id) return;
    await action();
    await pane.settled();
  }

  #extend(by, isRepeat) {
    const { list, selection } = this;
    const from = list.cursor;
    this.step(by, isRepeat);
    selection.set([from, list.cursor].filter((line) => line !== null && !list.groups.get(line)?.shown), true);
  }

  #fold(isFolded) {
    const { list } = this;
    const group = list.groups.get(list.groupOf(list.cursor));
    if (!group || isFolded === !group.shown) return;
    list.goTo(group.key);
    this.controls.fold(group.key);
  }

  #escape() {
    const menu = document.querySelector(".menu[open]");
    if (menu) menu.open = false;
    else if (this.pane.id) this.hidePane();
    else if (!this.selection.isEmpty) this.selection.clear();
    else this.list.settle();
  }

  get #transitions() {
    return [...this.pane.element.querySelectorAll("[data-transition]")].filter(usable);
  }

  // One that needs a resolution, a form or a longer comment asks for them in its dialog.
  #transition(button, resolution) {
    if (!button) return this.refuse("That transition is not on offer.");
    const choice = button.parentElement.querySelector(":scope.joined select");
    if (resolution) Object.assign(choice, { value: resolution }).dataset.chosen = "";
    const isReady = choice?.value !== "" && this.pane.draft.trim().length >= button.dataset.minComment;
    if (isReady || button.dataset.dialog) return press(button);
    press(button.parentElement.nextElementSibling);
    return this.dialog.pending?.then(() => {
      if (!this.dialog.isOpen) return;
      const [select, text] = [byId("move-resolution"), byId("move-comment")];
      if (select) select.value = choice.value;
      (select && !select.value ? select : text)?.focus();
    });
  }

  #pickTransition() {
    const choices = this.#transitions.flatMap((button) => {
      const resolutions = [...button.parentElement.querySelectorAll(":scope.joined option:not([value=''])")];
      const make = (value) => () => this.#awaiting(() => this.#onItem(() => this.#transition(byId(button.id), value)));
      return resolutions.length ? resolutions.map((each) => [`${words(button)} as ${each.text}`, make(each.value)]) : [[words(button), make()]];
    });
    if (!choices.length) return this.refuse(NOT_ON_OFFER);
    this.picker.open("Transition", choices);
  }

  #pickAssignee() {
    if (!usable(byId("assignee"))) return this.refuse(NOT_ON_OFFER);
    this.#pickOption("Assign to", byId("assignee"), () => byId("assign").click());
  }

  #pickSnooze() {
    if (!usable(byId("snooze"))) return this.refuse("This item cannot be snoozed.");
    this.#pickOption("Snooze", byId("snooze-for"), () => press(byId(byId("snooze-for").value === "time" ? "snooze-until" : "snooze")));
  }

  #pickOption(title, select, then) {
    const choose = (value) => async () => {
      // The open item may have been redrawn meanwhile.
      (byId(select.id) ?? select).value = value;
      then();
      await this.pane.settled();
    };
    this.picker.open(title, [...select.options].map(({ text, value }) => [text, () => this.#awaiting(choose(value))]));
  }

  #pickView() {
    const links = [...byId("navigation").querySelectorAll("a")];
    this.picker.open("Go to a view", links.map((link) => [link.dataset.view, () => link.click()]));
  }

  #pickFrom(title, controls) {
    const offered = [...controls].filter((each) => !each.hidden && !each.disabled);
    this.picker.open(title, offered.map((each) => [`${"exportsView" in each.dataset ? "Export as " : ""}${words(each)}`, () => press(each)]));
  }
}

function press(control) {
  if (!control || control.disabled) return;
  if (control.matches(TYPED_INTO)) control.focus();
  else control.click();
}
