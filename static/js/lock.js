// The reader's lock on the open item. The server lets it lapse, so it is renewed while they go on typing.

import { request } from "./request.js";

const RENEW_EVERY = 60_000;
const RETRY_EVERY = 3_000;

export class Lock {
  #id = 0;
  #nextAt = 0;
  // Requests go one after another, so that a release never overtakes what it releases.
  #last = Promise.resolve("");

  constructor() {
    addEventListener("pagehide", () => this.#id && this.#send(this.#id, { release: "" }));
  }

  // Resolves to the sentence of a refusal, or to nothing.
  keep(id) {
    if (id === this.#id && Date.now() < this.#nextAt) return this.#last;
    [this.#id, this.#nextAt] = [id, Date.now() + RENEW_EVERY];
    return (this.#last = this.#last.then(async () => {
      const { status, sentence } = await this.#send(id, {});
      if (status !== 204) this.#nextAt = Date.now() + RETRY_EVERY;
      return sentence;
    }));
  }

  // Another tab may have released it, or another person taken it, so the next keystroke asks again.
  doubt() {
    this.#nextAt = 0;
  }

  release() {
    const id = this.#id;
    this.#id = 0;
    if (id) this.#last = this.#last.then(() => this.#send(id, { release: "" })).then(() => "");
  }

  #send(id, fields) {
    return request(`/items/${id}/lock/`, new URLSearchParams(fields), { keepalive: true });
  }
}
