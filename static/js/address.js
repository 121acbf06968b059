// The address holds the whole view and the open item. Each change of view is a step in the browser's history.

const FOLDING = ["unfold", "except"];

export class Address {
  #params = new URLSearchParams(location.search);
  #lastTyped = "";

  constructor(onChange) {
    this.onChange = onChange;
    addEventListener("popstate", () => {
      [this.#params, this.#lastTyped] = [new URLSearchParams(location.search), ""];
      onChange();
    });
  }

  get(name) {
    return this.#params.get(name);
  }

  get item() {
    return Number(this.get("item"));
  }

  query(...without) {
    const params = new URLSearchParams(this.#params);
    for (const name of without) params.delete(name);
    return params.toString().replaceAll("%2C", ",").replaceAll("%3A", ":");
  }

  // Without what only says where the reader is in it.
  get view() {
    return this.query("item", ...FOLDING);
  }

  // Null removes a parameter. All that is typed into one field in a row is one step.
  change(values, { typed = "" } = {}) {
    this.#assign("group" in values ? { unfold: null, except: null, ...values } : values);
    this.#record(!typed || typed !== this.#lastTyped);
    this.#lastTyped = typed;
  }

  // For what is no step of its own, such as opening the next item.
  amend(values) {
    this.#assign(values);
    this.#record(false);
  }

  go(query) {
    [this.#params, this.#lastTyped] = [new URLSearchParams(query), ""];
    this.#record(true);
  }

  #assign(values) {
    for (const [name, value] of Object.entries(values)) {
      if (value === null) this.#params.delete(name);
      else this.#params.set(name, value);
    }
  }

  #record(isStep) {
    const query = this.query();
    const search = query && `?${query}`;
    if (search !== location.search) history[isStep ? "pushState" : "replaceState"](null, "", location.pathname + search);
    this.onChange();
  }
}
