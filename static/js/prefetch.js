// Items that the reader is likely to open next. Fetching one takes no lock and marks nothing as read.

import { request } from "./request.js";

const FRESH_FOR = 30_000;
const MOST = 8;

export class Prefetched {
  #answers = new Map();

  fetch(id) {
    if (this.#has(id)) return;
    this.#answers.delete(id);
    this.#answers.set(id, { at: Date.now(), answer: request(`/items/${id}/`) });
    if (this.#answers.size > MOST) this.#answers.delete(this.#answers.keys().next().value);
  }

  // The promise of its answer, if there is one. It serves once.
  take(id) {
    const found = this.#has(id) ? this.#answers.get(id).answer : null;
    this.forget([id]);
    return found;
  }

  forget(ids = [...this.#answers.keys()]) {
    for (const id of ids) this.#answers.delete(Number(id));
  }

  #has(id) {
    return Date.now() - this.#answers.get(id)?.at < FRESH_FOR;
  }
}
