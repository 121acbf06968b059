// The open item. It is fetched whole, and only the regions that differ are replaced.

import { parse, request } from "./request.js";

const REFRESH_GAP = 250;
const REACTION_TIME = 400;
const NO_ANSWER = "No answer came from the server. Your text is kept. Check the history before you try again.";

export class Pane {
  id = 0;
  #markup = new Map();
  #marks = new URLSearchParams();
  #revision = 0;
  #isOutdated = false;
  #isLoading = false;
  #isPosting = false;
  // An answer counts only if nothing has been asked since.
  #ticket = 0;
  #aimedAt = null;

  constructor({ element, user, onClose, onActed }) {
    Object.assign(this, { element, user, onActed });
    if (this.#form) this.#adopt();
    element.addEventListener("submit", (event) => this.#submit(event));
    element.addEventListener("input", ({ target }) => (target.name === "text" ? this.#keepDraft() : (target.dataset.chosen = "")));
    element.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) element.querySelector("#post-comment")?.click();
    });
    element.addEventListener("click", (event) => {
      const { target } = event;
      // The second half of a double click would land on the next queue's transition.
      if (event.detail > 1 && target.matches("button[name]")) event.preventDefault();
      if (target.closest("[data-close]")) onClose();
      if (target.dataset.turn) this.#turn(target.dataset.turn, target.value);
    });
    setInterval(() => this.#catchUp(), REFRESH_GAP);
  }

  get #form() {
    return this.element.querySelector("form");
  }

  get #draftKey() {
    return `draft:${this.user}:${this.id}`;
  }

  async open(id) {
    this.id = id;
    this.#marks = new URLSearchParams();
    this.#isOutdated = false;
    this.#ticket++;
    // Until the new item arrives, the old one must take no clicks or typing.
    this.element.inert = Boolean(id);
    if (id) await this.#load();
    else this.element.replaceChildren();
  }

  // The server's word on the item. With no revision, something else that it shows may have changed.
  hear(id, revision) {
    if (id !== this.id || !id) return;
    if (!revision || revision > this.#revision) this.#isOutdated = true;
    this.#catchUp();
  }

  #catchUp() {
    if (this.id && this.#isOutdated && !this.#isLoading && !this.#isPosting) this.#load({ quietly: true });
  }

  #turn(mark, value) {
    if (value) this.#marks.set(mark, value);
    else this.#marks.delete(mark);
    this.#load();
  }

  async #load({ quietly = false } = {}) {
    const ticket = ++this.#ticket;
    this.#isOutdated = false;
    this.#isLoading = true;
    const answer = await request(`/items/${this.id}/?${this.#marks}`);
    if (ticket === this.#ticket) {
      const form = parse(answer.text).querySelector("form[data-item]");
      if (form) this.#show(form, quietly);
      else this.#fail(answer);
    }
    const pause = answer.status === 200 ? REFRESH_GAP : 8 * REFRESH_GAP;
    setTimeout(() => (this.#isLoading = false), pause);
  }

  #fail({ status, sentence }) {
    const isFinal = status === 404 || status === 401;
    this.#isOutdated = !isFinal;
    if (!isFinal && Number(this.#form?.dataset.item) === this.id) return;
    this.element.replaceChildren(parse('<div class="empty"><p></p><button data-close>Hide</button></div>'));
    this.element.querySelector("p").textContent = sentence || "This item could not be loaded. Trying again…";
    this.element.inert = false;
  }

  async #submit(event) {
    event.preventDefault();
    if (this.#isPosting) return;
    const [form, button, draftKey, ticket] = [event.target, event.submitter, this.#draftKey, ++this.#ticket];
    const text = form.elements.text.value;
    const body = new URLSearchParams(new FormData(form, button));
    if (this.#aimedAt) body.set("version", this.#aimedAt);
    // Signing in again, in any tab, changes the cookie.
    body.set("csrfmiddlewaretoken", document.cookie.match(/\bcsrftoken=(\w+)/)?.[1] ?? "");
    form.ariaBusy = this.#isPosting = true;
    const answer = await request(form.getAttribute("action"), body);
    form.ariaBusy = this.#isPosting = false;

    const fresh = parse(answer.text).querySelector("form[data-item]");
    if (fresh && answer.status === 200 && button.name !== "assign") {
      // Whatever was typed while the request was on its way stays.
      const field = form.elements.text;
      if (field.value.startsWith(text)) field.value = field.value.slice(text.length);
      sessionStorage.setItem(draftKey, field.value);
    }
    if (ticket !== this.#ticket) return;
    if (!fresh) return this.#complain(answer.sentence ? `${answer.sentence} Your text is kept.` : NO_ANSWER);
    this.#marks = new URLSearchParams({ seen: fresh.elements.version.value });
    this.#markup.delete("refusal");
    this.#aimedAt = null;
    this.#show(fresh, false);
    this.onActed();
  }

  #complain(sentence) {
    const notice = parse('<p class="notice error" role="alert"></p>').firstChild;
    notice.textContent = sentence;
    this.element.querySelector('[data-region="refusal"]').replaceChildren(notice);
  }

  #show(fresh, quietly) {
    this.element.inert = false;
    if (this.#form?.dataset.item !== fresh.dataset.item) {
      this.element.replaceChildren(fresh);
      this.#aimedAt = null;
      return this.#adopt();
    }
    this.#revision = Number(fresh.dataset.revision);
    if (quietly && !this.#aimedAt && this.element.querySelector("button[name]:hover")) {
      // A click that is already on its way was meant for the buttons as they were.
      this.#aimedAt = this.#form.elements.version.value;
      setTimeout(() => (this.#aimedAt = null), REACTION_TIME);
    }
    if (!this.#marks.has("seen")) this.#marks.set("seen", fresh.elements.version.value);
    for (const region of fresh.querySelectorAll("[data-region]")) {
      const name = region.dataset.region;
      const shown = this.element.querySelector(`[data-region="${name}"]`);
      if (this.#markup.get(name) === region.innerHTML || (quietly && name === "refusal")) continue;
      if (quietly && shown.querySelector("details[open]")) {
        // Someone is reading an alert. The newer ones wait until they close it.
        shown.addEventListener("toggle", () => this.hear(this.id), { capture: true, once: true });
        continue;
      }
      this.#markup.set(name, region.innerHTML);
      replace(shown, region, this.element);
    }
  }

  #adopt() {
    const form = this.#form;
    this.id = Number(form.dataset.item);
    this.#revision = Number(form.dataset.revision);
    this.#marks.set("seen", form.elements.version.value);
    this.#markup = new Map([...form.querySelectorAll("[data-region]")].map((each) => [each.dataset.region, each.innerHTML]));
    form.elements.text.value ||= sessionStorage.getItem(this.#draftKey) ?? "";
  }

  #keepDraft() {
    sessionStorage.setItem(this.#draftKey, this.#form.elements.text.value);
  }
}

// Keeps the focus, and the choices made in selects that are still there.
function replace(shown, region, fallback) {
  const focused = shown.contains(document.activeElement) && document.activeElement;
  const chosen = [...shown.querySelectorAll("select[data-chosen]")];
  shown.replaceChildren(...region.childNodes);
  for (const { id, value } of chosen) {
    const select = document.getElementById(id);
    if (!select || select.value === value || ![...select.options].some((option) => option.value === value)) continue;
    select.value = value;
    select.dataset.chosen = "";
  }
  if (focused) (document.getElementById(focused.id) ?? fallback).focus({ preventScroll: true });
}
