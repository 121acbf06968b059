// The list's rows. Whatever arrives or leaves, the row under the pointer stays where it is.

import { showAges } from "./ages.js";
import { parse } from "./request.js";

const idOf = (row) => Number(row.dataset.id);
const topOf = (element) => element.getBoundingClientRect().top;

export class List {
  #rows = new Map();
  #markup = new Map();
  #order = new Set();
  #oldestFirst = false;
  #selected = 0;
  #pointer = null;
  // Whether the list was at its top when it began to scroll by itself, and so should go back there.
  #owesTop = false;
  #expectedScroll = 0;
  #unseen = new Set();

  constructor({ scroller, body, arrivals, onChoose, onDrawn }) {
    Object.assign(this, { scroller, body, arrivals, onChoose, onDrawn });
    for (const row of body.rows) this.#rows.set(idOf(row), row);
    showAges(body);
    body.addEventListener("click", (event) => this.#click(event));
    scroller.addEventListener("pointermove", (event) => (this.#pointer = event.pointerType === "touch" ? null : event));
    scroller.addEventListener("pointerleave", () => this.#release());
    scroller.addEventListener("scroll", () => this.#scrolled());
    arrivals.addEventListener("click", () => (scroller.scrollTop = 0));
  }

  // A list that starts afresh owes nothing to what was there before.
  update({ view, order, rows = {} }, afresh) {
    if (view) this.#oldestFirst = view.oldest_first;
    if (order) this.#order = new Set(order);
    const pointed = afresh ? null : this.#pointed();
    const anchor = pointed ?? (afresh ? null : this.#firstStaying());
    const before = anchor && topOf(anchor);
    const focused = this.body.contains(document.activeElement) && document.activeElement.closest("tr");

    for (const [id, html] of Object.entries(rows)) this.#draw(Number(id), html, afresh);
    this.#sweep(pointed);
    this.#arrange();
    this.#mark();
    this.onDrawn();

    if (anchor) this.#scrollBy(topOf(anchor) - before, Boolean(pointed));
    if (focused && !this.body.contains(document.activeElement)) this.focus(idOf(focused));
    this.#countUnseen();
  }

  clear() {
    this.update({ order: [] }, true);
  }

  select(id) {
    this.#selected = id;
    this.#mark();
  }

  // Opens the row after or before the selected one, even if that one has left the list.
  step(by) {
    const direction = this.#oldestFirst ? by : -by;
    const rows = by > 0 ? [...this.body.rows] : [...this.body.rows].reverse();
    const row = rows.find((row) => !this.#selected || (idOf(row) - this.#selected) * direction > 0);
    if (!row) return;
    this.onChoose(idOf(row));
    row.querySelector("a").focus({ preventScroll: true });
    row.scrollIntoView({ block: "nearest" });
  }

  focus(id) {
    this.#nearest(id)?.querySelector("a").focus({ preventScroll: true });
  }

  #click(event) {
    const row = event.target.closest("tr");
    if (!row || event.target.matches("input") || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const byKeyboard = event.detail === 0;
    row.querySelector("a").focus({ preventScroll: true, focusVisible: byKeyboard });
    this.onChoose(idOf(row), { byKeyboard });
  }

  #draw(id, html, afresh) {
    let row = this.#rows.get(id);
    if (row && this.#markup.get(id) === html) return;
    this.#markup.set(id, html);
    const drawn = parse(html).querySelector("tr");
    showAges(drawn);
    if (!row) {
      this.#rows.set(id, drawn);
      if (!afresh) {
        drawn.classList.add("arrived");
        this.#unseen.add(id);
      }
      return;
    }
    // Cell by cell, so that focus stays, and a click that has begun still lands.
    row.classList.toggle("closed", drawn.classList.contains("closed"));
    for (const [index, cell] of [...drawn.cells].entries()) {
      if (index && !cell.isEqualNode(row.cells[index])) row.cells[index].replaceWith(cell);
    }
  }

  // Removes the rows that no longer belong. One in sight that holds up the pointer's row is only struck out.
  #sweep(pointed) {
    const leaving = [...this.#rows].filter(([id]) => !this.#order.has(id));
    const [from, to] = pointed ? [topOf(this.scroller), topOf(pointed)] : [Infinity, 0];
    const holding = new Set(leaving.filter(([, row]) => topOf(row) >= from && topOf(row) <= to).map(([id]) => id));
    for (const [id, row] of this.#rows) {
      row.classList.toggle("gone", holding.has(id));
      if (this.#order.has(id) || holding.has(id)) continue;
      row.remove();
      for (const each of [this.#rows, this.#markup, this.#unseen]) each.delete(id);
    }
  }

  #arrange() {
    let next = this.body.firstElementChild;
    for (const id of [...this.#rows.keys()].sort((a, b) => (this.#oldestFirst ? a - b : b - a))) {
      const row = this.#rows.get(id);
      if (row === next) next = next.nextElementSibling;
      else this.body.insertBefore(row, next);
    }
  }

  // Only one row is a tab stop. The arrow keys reach the others.
  #mark() {
    const stop = this.#rows.get(this.#selected) ?? this.body.firstElementChild;
    for (const [id, row] of this.#rows) {
      row.ariaCurrent = id === this.#selected ? "true" : null;
      row.querySelector("a").tabIndex = row === stop ? 0 : -1;
    }
  }

  #nearest(id) {
    const rows = [...this.body.rows];
    return rows.find((row) => (this.#oldestFirst ? idOf(row) >= id : idOf(row) <= id)) ?? rows.at(-1);
  }

  #pointed() {
    if (!this.#pointer) return null;
    return document.elementFromPoint(this.#pointer.clientX, this.#pointer.clientY)?.closest("#rows tr") ?? null;
  }

  // Someone who has scrolled down keeps their place too.
  #firstStaying() {
    if (!this.scroller.scrollTop) return null;
    const top = topOf(this.scroller);
    return [...this.body.rows].find((row) => this.#order.has(idOf(row)) && topOf(row) >= top) ?? null;
  }

  #scrollBy(distance, forPointer) {
    if (!distance) return;
    if (forPointer) {
      this.#owesTop ||= !this.scroller.scrollTop;
      this.scroller.classList.add("holding");
    }
    this.scroller.scrollTop += distance;
    this.#expectedScroll = this.scroller.scrollTop;
  }

  #scrolled() {
    if (this.scroller.scrollTop !== this.#expectedScroll) this.#owesTop = false;
    this.#countUnseen();
  }

  #release() {
    this.#pointer = null;
    if (this.#owesTop) this.scroller.scrollTop = 0;
    this.#owesTop = false;
    this.update({}, false);
    this.scroller.classList.remove("holding");
  }

  #countUnseen() {
    const top = topOf(this.scroller);
    for (const id of this.#unseen) if (topOf(this.#rows.get(id)) > top + 15) this.#unseen.delete(id);
    this.arrivals.hidden = !this.#unseen.size;
    this.arrivals.textContent = `↑ ${this.#unseen.size} new`;
  }
}
