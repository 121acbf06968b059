// The list and its cursor. Whatever arrives or leaves, the row under the pointer, or under the keys' cursor, stays where it is.

import { isItem, keeping, linesOf } from "./lines.js";
import { lineOf, Rows } from "./rows.js";

// What the headings above and the selection's bar below may cover, in rows.
const COVERED = 4;
const ARRIVING_FOR = 2_500;

export class List {
  // The lines as they are shown, with any that only stay so that nothing moves.
  lines = [];
  // The items and groups as the server last gave them.
  order = [];
  groups = new Map();
  cursor = null;
  #isGrouped = false;
  #keepsGroups = false;
  #belonging = new Set();
  // Where the cursor goes on from, once its own line has left.
  #successor = null;
  #pointer = null;
  #followsKeys = false;
  // Whether the list was at its top when it began to scroll by itself, and so should go back there.
  #owesTop = false;
  #expectedScroll = 0;
  #unseen = new Set();
  #arrivedAt = new Map();

  constructor({ scroller, body, arrivals, onChoose, onFold, onPoint, onHold, dress }) {
    Object.assign(this, { scroller, body, arrivals, onChoose, onFold, onHold, dress });
    this.rows = new Rows(scroller, body);
    body.addEventListener("click", (event) => this.#click(event));
    scroller.addEventListener("pointermove", (event) => {
      if (event.pointerType === "touch") return;
      [this.#pointer, this.#followsKeys] = [event, false];
      onPoint(Number(event.target.closest("tr")?.dataset.id));
      onHold();
    });
    scroller.addEventListener("pointerleave", () => this.#followsKeys || this.settle());
    scroller.addEventListener("scroll", () => this.#scrolled());
    new ResizeObserver(() => (this.rows.measure(), this.draw())).observe(scroller);
    arrivals.addEventListener("click", () => this.toTop());
  }

  // Whether someone is looking at particular rows, which newer ones should therefore not push out.
  get isHeld() {
    return Boolean(this.#pointer || this.#followsKeys || this.scroller.scrollTop);
  }

  // A list that starts afresh owes nothing to what was there before.
  update({ view, order, groups, rows = {} }, afresh) {
    if (view) this.#keepsGroups = view.groups_by_size;
    if (order) this.order = order;
    if (groups !== undefined) [this.#isGrouped, this.groups] = [Boolean(groups), new Map(groups?.map((each) => [each.key, each]))];
    for (const [id, html] of Object.entries(rows)) this.rows.store(Number(id), html);
    const before = afresh ? [] : this.lines;
    const lines = linesOf(this.order, this.#isGrouped && [...this.groups.values()], this.#keepsGroups ? before : []);
    this.#belonging = new Set(lines);

    const first = Math.floor(this.scroller.scrollTop / this.rows.height);
    const held = afresh ? -1 : this.#heldPlace(first);
    const anchor = held < 0 && first ? before.slice(first).find((line) => this.#belonging.has(line)) : before[held];
    this.lines = held < 0 ? lines : keeping(lines, before, Math.min(first, held), held);
    this.#noteChanges(before, afresh);

    const moved = anchor === undefined ? 0 : this.lines.indexOf(anchor) - before.indexOf(anchor);
    if (moved && held >= 0) this.#owesTop ||= !this.scroller.scrollTop;
    if (afresh || (moved && held >= 0)) this.scroller.classList.toggle("holding", !afresh);
    const top = afresh ? 0 : this.scroller.scrollTop + moved * this.rows.height;
    // A row that glows has the page drawn at every frame, even if it is out of sight.
    for (const line of this.lines.slice(0, Math.round(top / this.rows.height))) this.#arrivedAt.delete(line);
    this.draw(top);
  }

  clear() {
    this.update({ order: [], groups: null }, true);
  }

  // Lets go of the rows that were being kept in place.
  settle() {
    [this.#pointer, this.#followsKeys] = [null, false];
    if (this.#owesTop) this.scroller.scrollTop = 0;
    this.#owesTop = false;
    this.update({}, false);
    this.scroller.classList.remove("holding");
    this.onHold();
  }

  toTop() {
    this.#owesTop = true;
    this.settle();
  }

  draw(top = this.scroller.scrollTop) {
    const focused = this.body.contains(document.activeElement) && lineOf(document.activeElement.closest("tr"));
    const span = this.groups.size && [...this.scroller.querySelectorAll("th")].filter((cell) => cell.checkVisibility()).length;
    this.rows.draw(this.lines, top, (row, line) => this.#dress(row, line, span));
    for (const heading of this.scroller.querySelectorAll("th.c-payload")) {
      heading.classList.toggle("number", Boolean(this.body.querySelector(`td.number:nth-child(${heading.cellIndex + 1})`)));
    }
    // Only one row is a tab stop. The arrow keys reach the others.
    const stop = this.rows.element(this.cursor) ?? this.body.firstElementChild;
    for (const row of this.body.rows) set(handleOf(row), "tabIndex", row === stop ? 0 : -1);
    if (top !== this.scroller.scrollTop) {
      this.scroller.scrollTop = top;
      this.#expectedScroll = this.scroller.scrollTop;
    }
    if (focused !== false && !this.body.contains(document.activeElement)) this.focus(focused);
    this.#countUnseen();
  }

  point(line) {
    [this.cursor, this.#successor] = [line, null];
    this.draw();
  }

  // The line after or before the cursor, even if the cursor's own has left the list.
  beside(by, accepts = () => true) {
    let place = this.lines.indexOf(this.cursor);
    if (place < 0 && this.#successor === null) return this.lines.find(accepts);
    if (place < 0) place = this.lines.indexOf(this.#successor) - (by > 0 ? 1 : 0);
    const onward = by > 0 ? this.lines.slice(place + 1) : this.lines.slice(0, Math.max(place, 0)).reverse();
    return onward.find((line) => this.#belonging.has(line) && accepts(line));
  }

  // Moves the cursor as the keys do, and brings it into sight.
  goTo(line) {
    [this.cursor, this.#successor, this.#pointer, this.#followsKeys, this.#owesTop] = [line, null, null, true, false];
    const [place, { height }] = [this.lines.indexOf(line), this.rows];
    const lowest = (place + 1 + COVERED) * height - this.scroller.clientHeight;
    this.draw(Math.max(0, Math.min(Math.max(this.scroller.scrollTop, lowest), place * height)));
    this.focus(line);
    this.onHold();
  }

  focus(line = this.cursor) {
    const row = this.rows.element(line) ?? this.rows.element(this.#successor);
    if (row) handleOf(row).focus({ preventScroll: true });
  }

  groupOf(line) {
    return this.lines.slice(0, this.lines.indexOf(line) + 1).findLast((each) => !isItem(each));
  }

  between(one, other) {
    const [from, to] = [this.lines.indexOf(one), this.lines.indexOf(other)].sort((a, b) => a - b);
    return from < 0 ? [other] : this.lines.slice(from, to + 1).filter((line) => this.#belonging.has(line));
  }

  #click(event) {
    const row = event.target.closest("tr");
    if (!row || event.target.matches("input") || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const [line, byKeyboard] = [lineOf(row), event.detail === 0];
    handleOf(row).focus({ preventScroll: true, focusVisible: byKeyboard });
    if (isItem(line)) return this.onChoose(line, { byKeyboard });
    this.point(line);
    this.onFold(line);
  }

  #dress(row, line, span) {
    set(row, "ariaCurrent", line === this.cursor ? "true" : null);
    row.classList.toggle("gone", !this.#belonging.has(line));
    row.classList.toggle("arrived", this.#arrivedAt.has(line));
    const group = this.groups.get(line);
    if (group) {
      set(row.cells[0], "colSpan", span);
      row.querySelector("input").ariaLabel = `Select all of ${group.label}`;
      set(handleOf(row), "ariaExpanded", String(group.shown > 0));
      const part = group.shown && group.shown < group.count ? `${group.shown.toLocaleString()} of ` : "";
      set(row.querySelector("b"), "textContent", group.label);
      set(row.querySelector(".count"), "textContent", part + group.count.toLocaleString());
      set(row.querySelector(".severity"), "textContent", group.severity);
      set(row.querySelector(".severity"), "className", `severity ${group.severity}`);
    }
    this.dress(row, line);
  }

  // The place of the line that must not move, or -1.
  #heldPlace(first) {
    if (this.#pointer) {
      const row = document.elementFromPoint(this.#pointer.clientX, this.#pointer.clientY)?.closest("#rows tr");
      return row ? this.lines.indexOf(lineOf(row)) : -1;
    }
    const place = this.#followsKeys && this.#belonging.size ? this.lines.indexOf(this.cursor) : -1;
    return place >= first && place <= first + this.scroller.clientHeight / this.rows.height ? place : -1;
  }

  #noteChanges(before, afresh) {
    const [old, present, now] = [new Set(before), new Set(this.lines), Date.now()];
    this.rows.forgetAllBut(present);
    const place = before.indexOf(present.has(this.cursor) ? null : (this.#successor ?? this.cursor));
    if (afresh) this.#successor = null;
    if (place >= 0) this.#successor = before.slice(place).find((line) => present.has(line)) ?? this.lines.at(-1) ?? null;
    for (const [id, at] of this.#arrivedAt) if (now - at > ARRIVING_FOR) this.#arrivedAt.delete(id);
    // Older items come into the list too, as a group unfolds or others leave, and those are no news.
    const newest = before.reduce((most, line) => (isItem(line) && line > most ? line : most), 0);
    if (afresh) this.#unseen.clear();
    else if (newest || !this.#isGrouped) {
      for (const line of this.lines) {
        if (!isItem(line) || line < newest || old.has(line)) continue;
        this.#unseen.add(line);
        this.#arrivedAt.set(line, now);
      }
    }
  }

  #scrolled() {
    if (this.scroller.scrollTop !== this.#expectedScroll) this.#owesTop = false;
    this.draw();
    this.onHold();
  }

  #countUnseen() {
    const above = this.lines.slice(0, Math.round(this.scroller.scrollTop / this.rows.height));
    this.#unseen = new Set(above.filter((line) => this.#unseen.has(line)));
    this.arrivals.hidden = !this.#unseen.size;
    set(this.arrivals, "textContent", `↑ ${this.#unseen.size.toLocaleString()} new`);
  }
}

const handleOf = (row) => row.querySelector("a, button");

// Setting even the same value would have the browser lay the table out again.
function set(element, property, value) {
  if (element[property] !== value) element[property] = value;
}
