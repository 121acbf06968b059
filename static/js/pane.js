// The open item. It is fetched whole, and only the regions that differ are replaced.

import { Lock } from "./lock.js";
import { Prefetched } from "./prefetch.js";
import { NO_ANSWER, parse, request } from "./request.js";

const REFRESH_GAP = 250;
const REACTION_TIME = 400;
const PANEL_GAP = 10_000;

export class Pane {
  id = 0;
  lock = new Lock();
  prefetched = new Prefetched();
  // The item that the reader has just put away and moved on from, if any.
  left = 0;
  #busy = null;
  // How many alerts the item had when it was opened.
  #counted = 0;
  #markup = new Map();
  #marks = new URLSearchParams();
  #revision = 0;
  // The latest revision that the server has told of since the item was last asked for.
  #heard = 0;
  #isOutdated = false;
  #isLoading = false;
  #isPosting = false;
  // An answer counts only if nothing has been asked since.
  #ticket = 0;
  #aimedAt = null;
  // "closed", "snoozed" or nothing, as the item was before the reader acted.
  #wasAway = "";

  constructor({ element, user, onClose, onOpen, onActed, onPutAway, onRefused, onTrouble }) {
    Object.assign(this, { element, user, onActed, onPutAway, onRefused, onTrouble });
    if (this.#form) this.#adopt();
    element.addEventListener("submit", (event) => {
      event.preventDefault();
      if (!this.#isPosting) this.#busy = this.#submit(event);
    });
    element.addEventListener("input", ({ target }) => (target.name === "text" ? this.#typed() : (target.dataset.chosen = "")));
    element.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) element.querySelector("#post-comment")?.click();
    });
    element.addEventListener("click", (event) => {
      const { target } = event;
      // The second half of a double click would land on the next queue's transition.
      if (event.detail > 1 && target.matches("button[name]")) event.preventDefault();
      if (target.closest("[data-close]")) onClose();
      if (target.matches("[data-arrived] button")) {
        element.querySelector('[data-region="alerts"]').parentElement.scrollIntoView();
        this.#turn("alerts_before", "");
      }
      if (target.dataset.open && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
        event.preventDefault();
        onOpen(Number(target.dataset.open));
      }
      if (target.dataset.turn) this.#turn(target.dataset.turn, target.value);
    });
    setInterval(() => this.#catchUp(), REFRESH_GAP);
    // What an app shows beside its item, such as a limit's status, changes without the item changing.
    setInterval(() => !document.hidden && element.querySelector(".panel > *") && this.hear(this.id), PANEL_GAP);
  }

  get #form() {
    return this.element.querySelector("form");
  }

  get #draftKey() {
    return this.#draftKeyOf(this.id);
  }

  #draftKeyOf(id) {
    return `draft:${this.user}:${id}`;
  }

  hasDraft(id) {
    return Boolean(sessionStorage.getItem(this.#draftKeyOf(id)));
  }

  get draft() {
    return this.#form?.elements.text.value ?? "";
  }

  set draft(text) {
    if (!this.#form) return;
    this.#form.elements.text.value = text;
    sessionStorage.setItem(this.#draftKey, text);
  }

  get version() {
    return this.#form?.elements.version.value;
  }

  // The count of alerts that the reader knows of, unless they have been told that more arrived.
  get unwarned() {
    return this.element.querySelector("[data-arrived]") ? "" : this.#counted;
  }

  // Resolves to the reason why the item cannot be edited now, if there is one.
  async beginEditing() {
    return this.element.querySelector("[data-locking]") ? this.lock.keep(this.id) : "";
  }

  endEditing() {
    if (!this.draft) this.lock.release();
  }

  // Something outside the pane has acted, or tried to. `posted` is the part of the draft that went with it.
  async reload({ posted = "", acted = true } = {}) {
    if (!this.id) return;
    if (posted && this.#form) this.#dropDraft(this.#form, this.#draftKey, posted);
    if (acted) this.#marks = new URLSearchParams();
    const { id } = this;
    this.left = 0;
    await this.#load();
    if (acted && id === this.id) this.#noteIfPutAway();
  }

  // Resolves once the item is shown, with the outcome of whatever was last asked of it.
  async settled() {
    for (let awaited; awaited !== this.#busy; await awaited) awaited = this.#busy;
  }

  #noteIfPutAway() {
    const { id } = this;
    const { away } = this.#form?.dataset ?? {};
    if (away && away !== this.#wasAway) this.onPutAway(id, away);
    if (id === this.id) this.#wasAway = away;
    else this.left = id;
  }

  async open(id) {
    this.lock.release();
    this.id = id;
    this.#counted = 0;
    this.#marks = new URLSearchParams();
    this.#isOutdated = false;
    this.#ticket++;
    // Until the new item arrives, the old one must take no clicks or typing.
    this.element.inert = Boolean(id);
    if (id) await (this.#busy = this.#load({ early: this.prefetched.take(id) }));
    else this.element.replaceChildren();
  }

  // The server's word on the item. With no revision, something else that it shows may have changed.
  hear(id, revision) {
    if (id !== this.id || !id) return;
    if (revision) this.#heard = revision;
    else this.#isOutdated = true;
    this.#catchUp();
  }

  hearOfLinks(versions) {
    const { item, linked } = this.#form?.dataset ?? {};
    // The form may still be the last item's, and most items have no links.
    if (versions !== (Number(item) === this.id ? Number(linked) : 0)) this.hear(this.id);
  }

  #catchUp() {
    const isBehind = this.#isOutdated || (this.#heard > this.#revision && !this.element.inert);
    if (this.id && isBehind && !this.#isLoading && !this.#isPosting) this.#load({ quietly: true });
  }

  #turn(mark, value) {
    if (value) this.#marks.set(mark, value);
    else this.#marks.delete(mark);
    this.#load();
  }

  #url(marks) {
    return `/items/${this.id}/?${new URLSearchParams([...marks, ...(this.#counted ? [["counted", this.#counted]] : [])])}`;
  }

  // An `early` answer may be out of date, in which case the server soon says so.
  async #load({ quietly = false, early = null } = {}) {
    const ticket = ++this.#ticket;
    [this.#isOutdated, this.#heard] = [false, 0];
    this.#isLoading = true;
    const answer = await (early ?? request(this.#url(this.#marks)));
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
    this.onRefused();
  }

  async #submit(event) {
    const question = event.submitter?.dataset.confirm;
    if (question && !confirm(question)) return;
    const [form, button, draftKey, ticket] = [event.target, event.submitter, this.#draftKey, ++this.#ticket];
    const text = form.elements.text.value;
    this.#wasAway = form.dataset.away;
    const body = new URLSearchParams(new FormData(form, button));
    if (this.#aimedAt) body.set("version", this.#aimedAt);
    body.set("unwarned", this.unwarned);
    form.ariaBusy = this.#isPosting = true;
    const answer = await request(this.#url([]), body);
    form.ariaBusy = this.#isPosting = false;

    const fresh = parse(answer.text).querySelector("form[data-item]");
    if (fresh && answer.status === 200 && ["comment", "transition"].includes(button.name)) this.#dropDraft(form, draftKey, text);
    const failure = answer.sentence ? `${answer.sentence} Your text is kept.` : NO_ANSWER;
    if (ticket !== this.#ticket) {
      const refusal = fresh ? fresh.querySelector('[data-region="refusal"]').textContent.trim() : failure;
      return refusal && this.onTrouble(`#${form.dataset.item}: ${refusal}`);
    }
    if (answer.status !== 200) this.onRefused();
    if (!fresh) return this.complain(failure);
    this.#marks = new URLSearchParams({ seen: fresh.elements.version.value });
    this.#markup.delete("refusal");
    this.#aimedAt = null;
    this.#show(fresh, false);
    if (button.name === "override") this.beginEditing();
    else this.endEditing();
    this.onActed();
    if (answer.status === 200) this.#noteIfPutAway();
  }

  // Whatever was typed while the request was on its way stays.
  #dropDraft(form, key, posted) {
    const field = form.elements.text;
    if (field.value.startsWith(posted)) field.value = field.value.slice(posted.length);
    sessionStorage.setItem(key, field.value);
  }

  complain(sentence) {
    this.#markup.delete("refusal");
    const notice = parse('<p class="notice error" role="alert"></p>').firstChild;
    notice.textContent = sentence;
    this.element.querySelector('[data-region="refusal"]')?.replaceChildren(notice);
  }

  #show(fresh, quietly) {
    this.element.inert = false;
    if (this.#form?.dataset.item !== fresh.dataset.item) {
      this.element.replaceChildren(fresh);
      this.#aimedAt = null;
      return this.#adopt();
    }
    this.#revision = Number(fresh.dataset.revision);
    Object.assign(this.#form.dataset, { linked: fresh.dataset.linked, away: fresh.dataset.away });
    if (quietly && !document.querySelector("#dialog[open]")) this.#wasAway = fresh.dataset.away;
    if (!fresh.querySelector("[data-own-lock]")) this.lock.doubt();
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
      replace(shown, region, this.element, quietly);
    }
  }

  #adopt() {
    const form = this.#form;
    this.id = Number(form.dataset.item);
    this.#revision = Number(form.dataset.revision);
    this.#counted = Number(form.dataset.alerts);
    this.#wasAway = form.dataset.away;
    this.#marks.set("seen", form.elements.version.value);
    this.#markup = new Map([...form.querySelectorAll("[data-region]")].map((each) => [each.dataset.region, each.innerHTML]));
    form.elements.text.value ||= sessionStorage.getItem(this.#draftKey) ?? "";
  }

  #typed() {
    sessionStorage.setItem(this.#draftKey, this.draft);
    if (this.draft) this.beginEditing();
    else this.endEditing();
  }
}

// Keeps the focus, and the choices made in selects that are still there. News from elsewhere also keeps what is typed.
function replace(shown, region, fallback, keepsTyping) {
  const focused = shown.contains(document.activeElement) && document.activeElement;
  const chosen = [...shown.querySelectorAll("select[data-chosen]")];
  const typed = keepsTyping ? [...shown.querySelectorAll("input[id][data-chosen]")] : [];
  shown.replaceChildren(...region.childNodes);
  for (const field of typed) document.getElementById(field.id)?.replaceWith(field);
  for (const { id, value } of chosen) {
    const select = document.getElementById(id);
    if (!select || select.value === value || ![...select.options].some((option) => option.value === value)) continue;
    select.value = value;
    select.dataset.chosen = "";
  }
  if (focused) (document.getElementById(focused.id) ?? fallback).focus({ preventScroll: true });
}
