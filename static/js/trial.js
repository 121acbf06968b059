// Tries a limit on the stored history as its form is filled in. One request runs at a time.

import { request } from "./request.js";

const PAUSE = 500;
// The fields on which the outcome does not depend.
const UNTRIED = ["name", "limit_id", "description", "reason", "start_date", "end_date", "polling", "rate"];

const form = document.getElementById("proposal");
const trial = document.getElementById("trial");
let timer;
let isAsking = false;
let edits = 0;

async function ask() {
  if (isAsking) return;
  isAsking = true;
  const asked = edits;
  const body = new URLSearchParams([...new FormData(form), ["try", ""]]);
  const { status, text, sentence } = await request(location.href, body, { timeout: 120_000 });
  isAsking = false;
  if (asked !== edits) return ask();
  if (status === 200) trial.innerHTML = text;
  else trial.textContent = sentence || "The server is not answering.";
  trial.ariaBusy = "false";
}

function tryAfter(pause) {
  edits += 1;
  trial.ariaBusy = "true";
  clearTimeout(timer);
  timer = setTimeout(ask, pause);
}

document.addEventListener("input", ({ target }) => {
  if (target.form === form && !UNTRIED.includes(target.name)) tryAfter(PAUSE);
});
form.elements.try.addEventListener("click", (event) => {
  event.preventDefault();
  tryAfter(0);
});
if (form.elements.value.value) tryAfter(0);
