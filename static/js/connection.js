// Keeps news coming: over a websocket where one opens, and by polling whenever none is open.

import { request } from "./request.js";

const POLL_EVERY = 3_000;
// The server speaks at least every four seconds.
const SILENCE = 12_000;
const LONGEST_RETRY = 15_000;

export class Connection {
  #socket = null;
  #isLive = false;
  #hasEnded = false;
  #isPolling = false;
  #retry = 500;
  #heardAt = Date.now();
  #openedAt = 0;

  // onState gets "live", "polling", "stale" or "ended", the time of the last news, and perhaps a cause.
  constructor({ socketPath, pollUrl, query, onNews, onState }) {
    Object.assign(this, { socketPath, pollUrl, query, onNews, onState });
    this.#open();
    setInterval(() => this.#check(), POLL_EVERY);
  }

  follow(query) {
    if (query === this.query) return;
    this.query = query;
    this.#subscribe();
    this.poll();
  }

  async poll() {
    if (this.#isLive || this.#hasEnded || this.#isPolling) return;
    const asked = this.query;
    this.#isPolling = true;
    const { status, text, sentence } = await request(`${this.pollUrl}?${asked}`);
    this.#isPolling = false;
    // The socket sends differences from what it sent before, so nothing may come between them.
    if (this.#isLive) return;
    if (asked !== this.query) return this.poll();
    if (status === 200) return this.#hear(JSON.parse(text), "polling");
    this.#hasEnded = status === 401;
    this.onState(this.#hasEnded ? "ended" : "stale", this.#heardAt, sentence);
  }

  #open() {
    if (this.#hasEnded) return;
    const socket = new WebSocket(location.origin.replace(/^http/, "ws") + this.socketPath);
    this.#socket = socket;
    this.#openedAt = Date.now();
    socket.onopen = () => this.#subscribe();
    socket.onclose = () => this.#drop();
    socket.onmessage = ({ data }) => {
      const frame = JSON.parse(data);
      if (frame.type === "error") return this.#drop();
      this.#isLive = true;
      this.#retry = 500;
      this.#hear(frame, "live");
    };
  }

  #subscribe() {
    if (this.#socket?.readyState !== WebSocket.OPEN) return;
    const query = Object.fromEntries(new URLSearchParams(this.query));
    this.#socket.send(JSON.stringify({ type: "subscribe", query }));
  }

  #hear(news, state) {
    this.#heardAt = Date.now();
    this.onNews(news);
    this.onState(state, this.#heardAt);
  }

  #drop() {
    const socket = this.#socket;
    socket.onopen = socket.onclose = socket.onmessage = null;
    socket.close();
    this.#socket = null;
    this.#isLive = false;
    this.poll();
    // At random, so that a restarted server does not meet every page at once.
    setTimeout(() => this.#open(), this.#retry * (0.5 + Math.random()));
    this.#retry = Math.min(this.#retry * 2, LONGEST_RETRY);
  }

  #check() {
    if (this.#hasEnded) return;
    const now = Date.now();
    if (now - this.#heardAt > SILENCE) this.onState("stale", this.#heardAt);
    if (this.#socket && now - (this.#isLive ? this.#heardAt : this.#openedAt) > SILENCE) this.#drop();
    else this.poll();
  }
}
