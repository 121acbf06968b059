// What changes the view: the filters, the headings, the folding of groups, and the links to other views.

import { parse, request } from "./request.js";

const TYPING_PAUSE = 200;
const MORE_ROWS = 500;
const LEAST_SUMMARY = 240;
const MOST_SORTED = 4;

const byId = (id) => document.getElementById(id);

export class Controls {
  // Resolves when the navigation and the menu are those of the address. Null while they are.
  pending = null;
  #form = byId("filters");
  #typing = 0;
  #view = {};
  #loadedFor;

  constructor({ address, desk, onNavigation }) {
    Object.assign(this, { address, desk, onNavigation });
    this.#loadedFor = address.view;
    addEventListener("input", ({ target }) => {
      if (target.form !== this.#form) return;
      clearTimeout(this.#typing);
      if (target.matches("select")) this.apply();
      else this.#typing = setTimeout(() => this.apply(target.name), TYPING_PAUSE);
    });
    this.#form.addEventListener("submit", (event) => event.preventDefault());
    addEventListener("click", (event) => this.#click(event));
  }

  // Puts into the address what has been chosen or typed.
  apply(typed = "") {
    clearTimeout(this.#typing);
    this.#typing = 0;
    const changed = this.#fields.filter((field) => field.value !== this.#stated(field));
    const values = changed.map((field) => [field.name, field.value === this.#usual(field) ? null : field.value]);
    if (values.length) this.address.change(Object.fromEntries(values), { typed });
  }

  // Makes the fields and the navigation agree with the address.
  show() {
    for (const field of this.#fields) {
      if (this.#typing && field.matches("input")) continue;
      const value = this.#stated(field);
      if (field.name === "max_rows") offerSizes(field, value, Boolean(this.address.get("sort")));
      if (field.value !== value) field.value = value;
      field.classList.toggle("set", value !== this.#usual(field));
    }
    const { state, snoozed } = this.#form.elements;
    byId("widen")?.toggleAttribute("hidden", !this.address.get("q") || (state.value !== "open" && snoozed.value !== "false"));
    const creating = byId("new-item")?.dataset;
    if (creating) creating.dialog = `${creating.dialog.split("?")[0]}?${new URLSearchParams({ tracker: this.address.get("tracker") ?? "" })}`;
    if (this.#loadedFor !== this.address.view) this.loadNavigation();
  }

  hear(view) {
    if (view.head !== this.#view.head) {
      const focused = byId("head").querySelector(":focus")?.dataset.sort;
      byId("head").replaceChildren(parse(view.head));
      [...byId("head").querySelectorAll("[data-sort]")].find((each) => each.dataset.sort === focused)?.focus();
    }
    Object.assign(byId("hint"), { textContent: view.hint, hidden: !view.hint });
    byId("scroller").dataset.layout = view.layout;
    // Columns that someone chose scroll sideways rather than squeeze the summary out.
    const table = byId("head").parentElement;
    table.style.minWidth = "";
    const summary = view.layout === "own" && byId("head").querySelector(".c-summary");
    if (summary) table.style.minWidth = `${table.offsetWidth - summary.offsetWidth + LEAST_SUMMARY}px`;
    this.#view = view;
    this.show();
  }

  loadNavigation() {
    const loading = (this.pending = this.#loadNavigation().finally(() => this.pending === loading && (this.pending = null)));
  }

  async #loadNavigation() {
    const asked = (this.#loadedFor = this.address.view);
    const { status, text } = await request(`${this.desk.dataset.navigation}?${asked}`);
    if (status !== 200 || asked !== this.address.view) return;
    const focused = byId("navigation").querySelector(":focus")?.href;
    for (const part of parse(text).querySelectorAll("[data-part]")) byId(part.dataset.part).replaceChildren(...part.childNodes);
    [...byId("navigation").querySelectorAll("a")].find((link) => link.href === focused)?.focus();
    document.title = `${byId("title").querySelector("h1").textContent} · Action Tracker`;
    this.onNavigation();
  }

  // Each click on a heading goes one step: its usual direction, the other, and none. `also` keeps the other columns' order.
  sortBy(usual, also = false) {
    const opposite = usual.startsWith("-") ? usual.slice(1) : `-${usual}`;
    const keys = (this.address.get("sort") ?? "").split(",").filter(Boolean);
    const current = keys.find((key) => key === usual || key === opposite);
    const next = { undefined: usual, [usual]: opposite, [opposite]: "" }[current];
    const others = current ? keys.map((key) => (key === current ? next : key)) : [...keys, next];
    this.address.change({ sort: (also ? others.filter(Boolean).slice(-MOST_SORTED).join(",") : next) || null });
  }

  // The address lists the groups that differ from the rest.
  fold(key) {
    const others = new Set(JSON.parse(this.address.get("except") ?? "[]"));
    if (!others.delete(key)) others.add(key);
    this.address.amend({ unfold: this.address.get("unfold") ?? this.#view.unfold, except: others.size ? JSON.stringify([...others]) : null });
  }

  foldAll(isFolded) {
    this.address.amend({ unfold: isFolded ? "none" : "all", except: null });
  }

  showMore() {
    const rows = Number(this.address.get("max_rows") || -100);
    const most = Number(this.desk.dataset.mostRows);
    if (rows) this.address.amend({ max_rows: Math.sign(rows) * Math.min(Math.abs(rows) + MORE_ROWS, most) });
  }

  get #fields() {
    return [...this.#form.elements].filter((field) => field.name);
  }

  // A queue or a search may lift a default, and only the server can tell.
  #usual(field) {
    return this.#view.usual?.[field.name] ?? field.dataset.default ?? "";
  }

  #stated(field) {
    return this.address.get(field.name) ?? this.#usual(field);
  }

  #click(event) {
    const { target, shiftKey } = event;
    const [link, heading] = [target.closest("a[data-view]"), target.closest("[data-sort]")];
    if (link && !event.ctrlKey && !event.metaKey && !shiftKey) {
      event.preventDefault();
      this.#typing = clearTimeout(this.#typing);
      this.address.go(link.search);
    }
    if (heading) this.sortBy(heading.dataset.sort, shiftKey);
    if (target.dataset.drop) this.address.change({ [target.dataset.drop]: null });
    if (target.id === "widen") this.address.change({ state: "", snoozed: "" });
    if (target.id === "more") this.showMore();
    if (target.matches(".menu > div button")) target.closest(".menu").open = false;
  }
}

// A sorted list is cut by its own order, so it has a top, and no first or last.
function offerSizes(select, chosen, isSorted) {
  if (![...select.options].some(({ value }) => value === chosen)) select.add(new Option("", chosen));
  for (const option of select.options) {
    const size = Number(option.value);
    if (size) option.text = `${isSorted ? "Top" : size < 0 ? "Last" : "First"} ${Math.abs(size).toLocaleString()}`;
    option.hidden = isSorted && size > 0 && option.value !== chosen;
  }
}
