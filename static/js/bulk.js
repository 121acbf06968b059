// The bulk dialogs' own behaviour, and the export menu's.

import { parse, request } from "./request.js";

const PAUSE = 300;

// Only the chosen transition's fields are shown, checked and sent.
export function showChosenTransition(element) {
  const chosen = element.querySelector("[name=transition]:checked")?.value;
  for (const fields of element.querySelectorAll("fieldset[data-transition]")) fields.hidden = fields.disabled = fields.dataset.transition !== chosen;
}

// Shows a job's progress in the dialog. If that is closed or reused, the job goes on and its end is still told.
export async function follow(news, { element, onDone, onTrouble }) {
  const { job } = news;
  const frame = parse(news.html).firstElementChild;
  const isShown = () => element.open && frame.isConnected;
  const draw = ({ html }) => {
    const fresh = parse(html);
    frame.querySelector(".contents").replaceWith(fresh.querySelector(".contents"));
    if (!fresh.querySelector("[data-stop]")) frame.querySelector("[data-stop]")?.remove();
  };
  element.replaceChildren(frame);
  frame.querySelector("[data-cancel]").focus();
  frame.querySelector("[data-stop]")?.addEventListener("click", async ({ target }) => {
    target.disabled = true;
    target.disabled = (await request(job, new URLSearchParams({ cancel: "" }))).status === 200;
  });
  while (news.running) {
    await new Promise((resume) => setTimeout(resume, isShown() ? PAUSE : 5 * PAUSE));
    const answer = await request(job);
    if (answer.status === 401 || answer.status === 404) return;
    if (answer.status === 200) draw((news = JSON.parse(answer.text)));
  }
  if (news.whole && isShown()) element.close();
  if (news.whole) onDone({ saying: news.saying });
  else if (isShown()) frame.querySelector("[data-cancel]").focus();
  else onTrouble(`${news.saying} See More, Bulk jobs.`);
}

// The view is in the address, which changes without the page being drawn again.
addEventListener("click", ({ target }) => {
  if (!target.matches("[data-exports-view]")) return;
  target.search = location.search;
  target.closest("details")?.removeAttribute("open");
});
