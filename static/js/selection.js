// The ticked items. They stay ticked from view to view, so that a case can gather items of several trackers.

import { isItem } from "./lines.js";
import { lineOf } from "./rows.js";

export class Selection {
  // The view's query while all that match it are selected, and otherwise null.
  matching = null;
  #ids;
  #anchor = null;
  #tookRows = false;
  // The items that each group had when it was ticked.
  #members = new Map();
  #view = { query: "", matches: "", has_more: false };

  // `membersOf` resolves to the items of a group, also those that are not shown.
  constructor({ list, bar, user, membersOf, onTrouble }) {
    Object.assign(this, { list, bar, membersOf, onTrouble, key: `selection:${user}` });
    this.#ids = new Set(JSON.parse(sessionStorage.getItem(this.key) ?? "[]"));
    list.scroller.addEventListener("click", (event) => {
      if (event.target.id === "select-all") this.#setAll(event.target.checked);
      else if (event.target.closest("#rows tr")) this.#click(event);
    });
    bar.querySelector("[data-clear]").addEventListener("click", () => this.clear());
    bar.querySelector("#select-matching").addEventListener("click", () => this.#match());
    bar.querySelector("#export-selection").addEventListener("submit", ({ target, submitter }) => {
      // With no ticked items named, it takes all that match.
      target.elements.selected.value = this.ids.join(" ");
      submitter.formAction = `${new URL(submitter.formAction).pathname}?${this.#view.query}`;
    });
  }

  get ids() {
    return [...this.#ids];
  }

  // The ticked items, unless they are more than one action takes.
  get few() {
    return this.#ids.size <= this.bar.dataset.mostTogether ? this.ids : [];
  }

  get isEmpty() {
    return this.matching === null && !this.#ids.size;
  }

  hear(news, afresh) {
    if (afresh) {
      this.#tookRows = false;
      this.matching = null;
      this.#members.clear();
    }
    const { view: { query } = this.#view, matches = this.#view.matches, has_more = this.#view.has_more } = news;
    this.#view = { query, matches, has_more };
  }

  toggle(line) {
    this.#anchor = line;
    return this.set([line], !this.#has(line));
  }

  async set(lines, on) {
    const groups = lines.filter((line) => !isItem(line));
    for (const key of groups) if (on || !this.#members.has(key)) this.#members.set(key, await this.membersOf(key));
    if (this.matching !== null && on) return this.#keep();
    if (this.matching !== null) [this.matching, this.#ids] = [null, new Set(this.list.order)];
    const ids = new Set(lines.flatMap((line) => (isItem(line) ? line : this.#members.get(line))));
    const [wanted, most] = [on ? this.#ids.union(ids) : this.#ids.difference(ids), Number(this.bar.dataset.most)];
    if (wanted.size <= most) this.#ids = wanted;
    else this.onTrouble(`Up to ${most.toLocaleString()} items can be ticked. For more, narrow the view and select all that match.`);
    this.#keep();
  }

  // First the rows of the list, and then all that match, whatever has arrived in between.
  widen() {
    const hasRows = this.#tookRows || this.list.order.every((id) => this.#ids.has(id));
    if (hasRows && this.#view.has_more) this.#match();
    else this.#setAll(true);
    this.#tookRows = true;
  }

  clear() {
    this.matching = null;
    this.#ids.clear();
    this.#members.clear();
    this.#keep();
    // Whatever was done to them may take many rows away.
    this.list.settle();
  }

  dress(row, line) {
    const box = row.querySelector("input");
    box.checked = this.#has(line);
    const ticked = this.#members.get(line)?.filter((id) => this.#ids.has(id)).length ?? 0;
    box.indeterminate = ticked > 0 && ticked < this.list.groups.get(line)?.count;
    row.classList.toggle("ticked", box.checked);
  }

  show() {
    const { order, groups } = this.list;
    const isAll = this.matching !== null;
    const ticked = order.filter((id) => this.#ids.has(id)).length;
    const all = document.getElementById("select-all");
    all.checked = isAll || (ticked > 0 && ticked === order.length && !groups.size);
    all.indeterminate = !all.checked && ticked > 0;
    const elsewhere = groups.size ? 0 : this.#ids.size - ticked;
    const some = `${this.#ids.size.toLocaleString()} selected${elsewhere ? `, ${elsewhere.toLocaleString()} not in this list` : ""}`;
    const text = isAll ? `All ${this.#view.matches} that match are selected` : some;
    const [count, offer] = [this.bar.querySelector("b"), this.bar.querySelector("#select-matching")];
    if (count.textContent !== text) count.textContent = text;
    offer.hidden = isAll || !(this.#view.has_more || ticked < order.length);
    offer.querySelector("span").textContent = this.#view.matches;
    for (const button of this.bar.querySelectorAll("[data-with-selection]")) button.disabled = !this.few.length;
    this.bar.hidden = this.isEmpty;
  }

  #has(line) {
    if (this.matching !== null) return true;
    if (isItem(line)) return this.#ids.has(line);
    const members = this.#members.get(line) ?? [];
    return members.length > 0 && members.every((id) => this.#ids.has(id));
  }

  #click({ target, shiftKey }) {
    if (!target.matches("input") && !(shiftKey && !target.matches("a"))) return;
    const line = lineOf(target.closest("tr"));
    const from = this.#anchor ?? this.list.cursor;
    const range = shiftKey ? this.list.between(from, line) : [line];
    this.#anchor = line;
    // A range takes the groups that are folded, and of the others only the rows in it.
    this.set(range.filter((each) => each === line || !this.list.groups.get(each)?.shown), !this.#has(line));
  }

  #setAll(on) {
    if (on && (this.list.groups.size || this.list.order.length > this.bar.dataset.most)) this.#match();
    else if (!on && this.matching !== null) this.clear();
    else this.set(this.list.order, on);
  }

  #match() {
    this.matching = this.#view.query;
    this.#ids.clear();
    this.#keep();
  }

  #keep() {
    this.#tookRows = false;
    sessionStorage.setItem(this.key, JSON.stringify(this.ids));
    this.list.draw();
    this.show();
  }
}
