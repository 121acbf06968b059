// Keeps each element with an id and `data-live` up to date by asking for the page again, and says when it cannot.

import { clockTime, showAges } from "./ages.js";
import { parse, request } from "./request.js";

const PAUSE = 2_000;
const OUT_OF_DATE_AFTER = 10_000;

const drawn = new Map(parts().map((part) => [part.id, part.innerHTML]));
let answeredAt = Date.now();
let cause = "";

function parts() {
  return [...document.querySelectorAll("[data-live][id]")];
}

// What tells a link, button or fold from its neighbours, wherever a new drawing puts it.
function mark(element) {
  const name = element.closest("dd")?.previousElementSibling.textContent;
  return [element.tagName, element.getAttribute("href"), element.value, name ?? element.textContent].join();
}

// Draws a part anew, and leaves the reader's focus, open folds and sideways scrolling as they were.
function replace(part, html) {
  const all = (selector) => [...part.querySelectorAll(selector)];
  const alike = (wanted) => all("a, button, summary").filter((each) => mark(each) === wanted);
  const focused = mark(document.activeElement);
  const place = alike(focused).indexOf(document.activeElement);
  const opened = all("details[open] > summary").map(mark);
  const scrolled = all(".sheet").map((sheet) => sheet.scrollLeft);
  part.innerHTML = html;
  for (const summary of opened.flatMap(alike)) summary.parentElement.open = true;
  all(".sheet").forEach((sheet, index) => (sheet.scrollLeft = scrolled[index] ?? 0));
  alike(focused)[place]?.focus({ preventScroll: true });
}

function redraw(page) {
  for (const part of parts()) {
    // A part that the page no longer has must not go on showing what was true before.
    const html = page.getElementById(part.id)?.innerHTML ?? "";
    if (html === drawn.get(part.id)) continue;
    drawn.set(part.id, html);
    replace(part, html);
    showAges(part);
  }
}

function sayIfOutOfDate() {
  const isOld = Date.now() - answeredAt > OUT_OF_DATE_AFTER;
  const notice = document.getElementById("out-of-date");
  const text = `This page shows how things stood at ${clockTime(answeredAt)}. ${cause}`;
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
