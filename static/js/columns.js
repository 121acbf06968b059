// The dialog that chooses and orders columns. The list behind it follows each change.

import { parse, request } from "./request.js";

export class Columns {
  // Resolves when the dialog that was asked for is there, and is null otherwise.
  pending = null;

  constructor({ element, address, onTrouble }) {
    Object.assign(this, { element, address, onTrouble });
    addEventListener("click", ({ target }) => {
      if (target.dataset.columns) this.pending = this.#open(target.dataset.columns).finally(() => (this.pending = null));
    });
    element.addEventListener("change", ({ target }) => target.type === "checkbox" && this.#apply());
    element.addEventListener("submit", (event) => this.#add(event));
    element.addEventListener("click", ({ target }) => {
      if (target.dataset.move) this.#move(target, Number(target.dataset.move));
      if (target.matches("[data-reset]")) address.change({ columns: null });
      if (target.matches("[data-reset], [data-cancel]")) element.close();
    });
    element.addEventListener("keydown", (event) => {
      const by = { ArrowUp: -1, ArrowDown: +1 }[event.key];
      const entry = event.target.closest("li");
      if (!by || !entry) return;
      event.preventDefault();
      if (event.shiftKey) this.#move(event.target, by);
      else (by > 0 ? entry.nextElementSibling : entry.previousElementSibling)?.querySelector("input").focus();
    });
  }

  async #open(url) {
    const { status, text, sentence } = await request(`${url}?${this.address.view}`);
    if (status !== 200) return this.onTrouble(sentence || "No answer came from the server.");
    this.element.replaceChildren(parse(text));
    this.element.showModal();
  }

  #move(control, by) {
    const entry = control.closest("li");
    // The neighbour moves, since moving an element would take the focus from it.
    if (by > 0) entry.before(entry.nextElementSibling ?? "");
    else entry.after(entry.previousElementSibling ?? "");
    this.#apply();
  }

  #add(event) {
    event.preventDefault();
    const field = event.target.elements.path;
    const path = field.value.trim().replace(/^payload\./, "");
    if (!path) return;
    let box = this.#boxes.find((each) => each.value === `payload.${path}`);
    if (!box) {
      const entry = this.element.querySelector("template").content.firstElementChild.cloneNode(true);
      box = Object.assign(entry.querySelector("input"), { value: `payload.${path}` });
      entry.querySelector("label span").textContent = path;
      for (const button of entry.querySelectorAll("button")) button.ariaLabel += path;
      this.element.querySelector("ul").append(entry);
    }
    box.checked = true;
    box.scrollIntoView({ block: "nearest" });
    field.value = "";
    this.#apply();
  }

  get #boxes() {
    return [...this.element.querySelectorAll("li input")];
  }

  #apply() {
    const most = Number(this.element.querySelector("form").dataset.most);
    const chosen = this.#boxes.filter((box) => box.checked);
    for (const box of chosen.splice(most)) box.checked = false;
    this.address.change({ columns: chosen.map((box) => box.value).join(",") || "id" }, { typed: "columns" });
  }
}
