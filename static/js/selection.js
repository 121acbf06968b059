// The ticked items. They stay ticked from view to view, so that a case can gather items of several trackers.

export class Selection {
  #ids;
  #anchor = null;

  constructor({ body, all, bar, user }) {
    Object.assign(this, { body, all, bar, key: `selection:${user}` });
    this.#ids = new Set(JSON.parse(sessionStorage.getItem(this.key) ?? "[]"));
    body.addEventListener("click", (event) => event.target.matches("input") && this.#tick(event));
    all.addEventListener("click", () => this.#set([...body.rows], all.checked));
    bar.querySelector("[data-clear]").addEventListener("click", () => this.clear());
  }

  get ids() {
    return [...this.#ids];
  }

  toggle(id) {
    if (!this.#ids.delete(id)) this.#add(id);
    this.#keep();
  }

  clear() {
    this.#ids.clear();
    this.#keep();
  }

  show() {
    const { rows } = this.body;
    let ticked = 0;
    for (const row of rows) ticked += row.querySelector("input").checked = this.#ids.has(Number(row.dataset.id));
    this.all.checked = ticked > 0 && ticked === rows.length;
    this.all.indeterminate = ticked > 0 && ticked < rows.length;
    const elsewhere = this.#ids.size - ticked;
    const text = `${this.#ids.size.toLocaleString()} selected${elsewhere ? `, ${elsewhere} not in this list` : ""}`;
    const count = this.bar.querySelector("b");
    if (count.textContent !== text) count.textContent = text;
    this.bar.hidden = !this.#ids.size;
  }

  #tick({ target, shiftKey }) {
    const row = target.closest("tr");
    const other = shiftKey && this.#anchor?.isConnected ? this.#anchor : row;
    const [from, to] = [row.sectionRowIndex, other.sectionRowIndex].sort((a, b) => a - b);
    this.#anchor = row;
    this.#set([...this.body.rows].slice(from, to + 1), target.checked);
  }

  #set(rows, on) {
    for (const id of rows.map((row) => Number(row.dataset.id))) {
      if (on) this.#add(id);
      else this.#ids.delete(id);
    }
    this.#keep();
  }

  #add(id) {
    if (this.#ids.size < Number(this.bar.dataset.most)) this.#ids.add(id);
  }

  #keep() {
    sessionStorage.setItem(this.key, JSON.stringify(this.ids));
    this.show();
  }
}
