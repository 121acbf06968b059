// Draws the lines that are in or near sight, so that 5,000 cost no more than 100. All are of one height.

import { showAges } from "./ages.js";
import { isItem } from "./lines.js";
import { parse } from "./request.js";

const DRAWN_WHOLE = 150;
const MARGIN = 25;

export const lineOf = (row) => row.dataset.group ?? Number(row.dataset.id);

export class Rows {
  height = 30;
  #elements = new Map();
  #markup = new Map();
  #outdated = new Set();

  constructor(scroller, body) {
    Object.assign(this, { scroller, body });
    for (const row of body.rows) this.#markup.set(lineOf(row), row.outerHTML);
    body.replaceChildren();
  }

  element(line) {
    return this.#elements.get(line);
  }

  store(id, html) {
    if (this.#markup.get(id) === html) return;
    this.#markup.set(id, html);
    if (this.#elements.has(id)) this.#outdated.add(id);
  }

  forgetAllBut(lines) {
    for (const id of this.#markup.keys()) if (!lines.has(id)) this.#markup.delete(id);
  }

  // `dress` gets each drawn row and its line. `top` is where the list is about to be scrolled to.
  draw(lines, top, dress) {
    const isShort = lines.length <= DRAWN_WHOLE;
    const inSight = Math.ceil(this.scroller.clientHeight / this.height);
    const from = isShort ? 0 : Math.max(0, Math.min(Math.floor(top / this.height), lines.length - inSight) - MARGIN);
    const drawn = isShort ? lines : lines.slice(from, from + inSight + 2 * MARGIN);
    const wanted = new Set(drawn);
    for (const [line, row] of this.#elements) {
      if (wanted.has(line)) continue;
      row.remove();
      this.#elements.delete(line);
    }
    let next = this.body.firstElementChild;
    for (const line of drawn) {
      const row = this.#current(line);
      if (row === next) next = next.nextElementSibling;
      else this.body.insertBefore(row, next);
      dress(row, line);
    }
    this.#outdated.clear();
    this.#space(this.body.previousElementSibling, from);
    this.#space(this.body.nextElementSibling, lines.length - from - drawn.length);
  }

  // Zooming makes it a fraction.
  measure() {
    this.height = this.body.getBoundingClientRect().height / this.body.rows.length || this.height;
  }

  #space(spacer, count) {
    spacer.toggleAttribute("hidden", !count);
    spacer.rows[0].style.height = `${count * this.height}px`;
  }

  #current(line) {
    const row = this.#elements.get(line);
    if (row && !this.#outdated.has(line)) return row;
    const fresh = this.#make(line);
    showAges(fresh);
    if (!row) return this.#elements.set(line, fresh).get(line);
    row.classList.toggle("closed", fresh.classList.contains("closed"));
    // Cell by cell and never the first, so that focus stays, and a click that has begun still lands.
    const [cells, old] = [[...fresh.cells], [...row.cells]];
    for (const cell of old.slice(cells.length)) cell.remove();
    for (const [index, cell] of cells.entries()) {
      if (!old[index]) row.append(cell);
      else if (index && !cell.isEqualNode(old[index])) old[index].replaceWith(cell);
    }
    return row;
  }

  #make(line) {
    if (this.#markup.has(line)) return parse(this.#markup.get(line)).querySelector("tr");
    const row = document.getElementById(isItem(line) ? "awaited-row" : "group-row").content.querySelector("tr").cloneNode(true);
    row.dataset[isItem(line) ? "id" : "group"] = line;
    if (!isItem(line)) return row;
    row.querySelector("input").ariaLabel = `Select #${line}`;
    Object.assign(row.querySelector("a"), { href: `?item=${line}`, textContent: `#${line}` });
    return row;
  }
}
