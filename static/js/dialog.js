// Any button with data-dialog opens the form at that address. A refusal is shown in it, and all that was typed stays.

import { follow, showChosenTransition } from "./bulk.js";
import { NO_ANSWER, parse, request } from "./request.js";

const UPLOAD_TIMEOUT = 600_000;
const TYPED_TEXT = "textarea, input:not([type=checkbox], [type=radio], [type=file])";

export class Dialog {
  // Resolves when the form that was asked for, or the answer to it, has come. Null while neither is awaited.
  pending = null;
  #isBusy = false;
  // Whether it holds typed text that is kept nowhere else, and the reader has not been warned.
  #wouldLose = false;
  #locks = false;
  // The item as the reader last saw it, which may be older than what the server drew the form from.
  #version;

  constructor({ element, pane, selection, onDone, onRefused, onTrouble }) {
    Object.assign(this, { element, pane, selection, onDone, onRefused, onTrouble });
    addEventListener("click", ({ target }) => target.dataset.dialog && !this.#isBusy && this.#await(this.#open(target)));
    element.addEventListener("submit", (event) => {
      event.preventDefault();
      if (!this.#isBusy) this.#await(this.#submit(event.target));
    });
    element.addEventListener("keydown", (event) => {
      if (event.key !== "Escape" || event.isComposing || !this.#wouldLose) return;
      event.preventDefault();
      this.#wouldLose = false;
      this.#tell("Press Esc again to discard what you typed.");
    });
    element.addEventListener("input", ({ target }) => {
      if (target.name === "text") pane.draft = target.value;
      else if (target.matches(TYPED_TEXT)) this.#wouldLose = true;
      if (this.#locks) pane.beginEditing();
    });
    element.addEventListener("change", () => showChosenTransition(element));
    element.addEventListener("close", () => {
      if (this.#locks) pane.endEditing();
      // The button that opened it may have been redrawn meanwhile.
      if (document.activeElement.matches("body, dialog *")) pane.element.focus();
    });
    element.addEventListener("click", ({ target }) => {
      if (target.matches("[data-cancel]")) element.close();
      if (target.matches("[data-add-field]")) addField(target.closest(".payload-rows"));
    });
  }

  get isOpen() {
    return this.element.open;
  }

  get #choice() {
    const { ids, matching } = this.selection;
    return new URLSearchParams(typeof matching === "string" ? { matching } : { selected: ids.join(" ") });
  }

  #await(work) {
    this.pending = work.finally(() => (this.pending = null));
  }

  async #open({ dataset }) {
    [this.#isBusy, this.#wouldLose] = [true, false];
    const url = new URL(dataset.dialog, location.href);
    const isBulk = "bulk" in dataset;
    if ("withSelection" in dataset) url.searchParams.set("selected", this.selection.few.join(" "));
    const { id, version } = this.pane;
    this.#version = isBulk ? undefined : version;
    this.#locks = "locks" in dataset;
    const [refusal, drawn] = await Promise.all([this.#locks && this.pane.beginEditing(), request(url, isBulk ? this.#choice : undefined)]);
    const answer = refusal ? { sentence: refusal } : drawn;
    this.#isBusy = false;
    if (id !== this.pane.id && !isBulk) return;
    if (answer.status !== 200) {
      if (this.#locks) this.pane.endEditing();
      return this.onTrouble(answer.sentence || "No answer came from the server.");
    }
    this.element.replaceChildren(parse(answer.text));
    const { text } = this.element.querySelector("form").elements;
    if (text) text.value = this.pane.draft;
    this.#warnOfAlerts();
    showChosenTransition(this.element);
    this.element.showModal();
  }

  // The dialog covers the pane's own warning.
  #warnOfAlerts() {
    const warning = this.element.querySelector("[data-warns]");
    if (warning) warning.hidden = Boolean(this.pane.unwarned);
  }

  async #submit(form) {
    const hasFile = form.enctype === "multipart/form-data";
    const fields = changedFields(form);
    if (this.#version) fields.set("version", this.#version);
    if (form.querySelector("[data-warns]")?.hidden) fields.set("unwarned", this.pane.unwarned || 1);
    form.ariaBusy = this.#isBusy = true;
    this.#wouldLose = false;
    const answer = await request(form.getAttribute("action"), hasFile ? fields : new URLSearchParams(fields), {
      timeout: hasFile ? UPLOAD_TIMEOUT : undefined,
    });
    const acted = answer.status === 200;
    await this.pane.reload({ posted: acted ? fields.get("text") : "", acted });
    form.ariaBusy = this.#isBusy = false;
    if (!acted) return this.#refuse(form, answer);
    if ("usesSelection" in form.dataset) this.selection.clear();
    const outcome = JSON.parse(answer.text);
    if (outcome.job) return void follow(outcome, this);
    this.element.close();
    this.onDone(outcome);
  }

  // Confirming again agrees to the count that the dialog then shows.
  async #recount(form) {
    const { status, text } = await request(form.dataset.drawnBy, new URLSearchParams({ matching: form.elements.matching.value }));
    if (status !== 200) return;
    const fresh = parse(text).querySelectorAll("[data-counted]");
    for (const part of fresh) form.querySelector(`[data-counted="${CSS.escape(part.dataset.counted)}"]`)?.replaceWith(part);
  }

  #tell(sentence) {
    Object.assign(this.element.querySelector("footer .notice"), { textContent: sentence, hidden: false });
  }

  #refuse(form, answer) {
    const sentence = answer.sentence || NO_ANSWER;
    if (!this.isOpen || !form.isConnected) return this.onTrouble(sentence);
    this.#tell(sentence);
    this.#wouldLose = [...form.querySelectorAll(TYPED_TEXT)].some((field) => field.name !== "text" && field.value !== field.defaultValue);
    this.onRefused();
    // They have now been told what changed, and may ask again.
    if (answer.code === "more_match") this.#recount(form);
    if (answer.code === "stale") this.#version = this.pane.version;
    this.#warnOfAlerts();
  }
}

function addField(rows) {
  const template = rows.querySelector("template");
  template.before(template.content.cloneNode(true));
  template.previousElementSibling.querySelector("input").focus();
}

// Payload rows that nobody touched are left out, so that they overwrite nothing that has arrived since.
function changedFields(form) {
  const isTouched = (field) => (field.matches("select") ? !field.selectedOptions[0].defaultSelected : field.value !== field.defaultValue.replace(/\r\n?/g, "\n"));
  const untouched = [...form.querySelectorAll(".payload-row")].map((row) => [...row.querySelectorAll("[name]")]).filter((row) => !row.some(isTouched)).flat();
  for (const field of untouched) field.disabled = true;
  const fields = new FormData(form);
  for (const field of untouched) field.disabled = false;
  return fields;
}
