// Keeps each element with an id and `data-live` up to date by asking for the page again, and says when it cannot.

import { showAges } from "./ages.js";
import { parse, request } from "./request.js";

const PAUSE = 2_000;
const OUT_OF_DATE_AFTER = 10_000;

const drawn = new Map(parts().map((part) => [part.id, part.innerHTML]));
let answeredAt = Date.now();
let cause = "";

function parts() {
  return [...document.querySelectorAll("[data-live][id]")];
}

function redraw(page) {
  for (const part of parts()) {
    const html = page.getElementById(part.id)?.innerHTML;
    if (html === undefined || html === drawn.get(part.id)) continue;
    drawn.set(part.id, html);
    const focused = [...part.querySelectorAll("a, button")].indexOf(document.activeElement);
    part.innerHTML = html;
    part.querySelectorAll("a, button")[focused]?.focus({ preventScroll: true });
    showAges(part);
    part.dispatchEvent(new Event("redrawn", { bubbles: true }));
  }
}

function sayIfOutOfDate() {
  const isOld = Date.now() - answeredAt > OUT_OF_DATE_AFTER;
  const notice = document.getElementById("out-of-date");
  const text = `This page shows how things stood at ${new Date(answeredAt).toLocaleTimeString()}. ${cause}`;
  if (notice.textContent !== text) notice.textContent = text;
  notice.hidden = !isOld;
  document.body.toggleAttribute("data-out-of-date", isOld);
}

async function follow() {
  const began = Date.now();
  if (!document.hidden) {
    const { status, text, sentence } = await request(location.href);
    cause = status === 200 ? "" : sentence || "The server is not answering.";
    if (status === 200) {
      redraw(parse(text));
      answeredAt = Date.now();
    }
    sayIfOutOfDate();
  }
  // A page that is slow to make is asked for less often.
  setTimeout(follow, Math.min(PAUSE + 4 * (Date.now() - began), OUT_OF_DATE_AFTER / 2));
}

showAges();
if (drawn.size) {
  setTimeout(follow, PAUSE);
  setInterval(sayIfOutOfDate, 1_000);
}
