// Joins the desk's parts. The address holds the view: its filters, and the open item.

import { Connection } from "./connection.js";
import { Dialog } from "./dialog.js";
import { List } from "./list.js";
import { Pane } from "./pane.js";
import { parse, request } from "./request.js";
import { Selection } from "./selection.js";

const TYPING_PAUSE = 200;
const SAID_FOR = 6_000;
const STATES = { live: "Live", polling: "Polling", stale: "Stale", ended: "Signed out" };

const byId = (id) => document.getElementById(id);
const desk = byId("desk");
const filters = byId("filters");
const first = JSON.parse(byId("first-news").textContent);
let { catalog, counts } = first;
let shownView = viewKey(first);

const { user } = desk.dataset;
const selection = new Selection({ body: byId("rows"), all: byId("select-all"), bar: byId("selection"), user });
const list = new List({
  scroller: byId("scroller"),
  body: byId("rows"),
  arrivals: byId("arrivals"),
  onChoose: choose,
  onDrawn: () => selection.show(),
});
const pane = new Pane({
  element: byId("pane"),
  user,
  onClose: hidePane,
  onOpen: choose,
  onActed: () => connection.poll(),
  onTrouble: showTrouble,
});
const dialog = new Dialog({ element: byId("dialog"), pane, selection, onDone: showOutcome, onTrouble: showTrouble });
const connection = new Connection({
  socketPath: "/ws/desk/",
  pollUrl: desk.dataset.poll,
  query: viewQuery(),
  onNews: showNews,
  onState: showState,
});
list.update(first, true);
list.select(pane.id);

function filterQuery() {
  const query = new URLSearchParams();
  for (const field of filters.elements) {
    if (field.value !== (field.dataset.default ?? "")) query.set(field.name, field.value);
  }
  return query;
}

function viewQuery() {
  const query = filterQuery();
  if (pane.id) query.set("item", pane.id);
  return query.toString();
}

// Differs when the filter does, or what the user may see.
function viewKey({ view }) {
  return `${filterQuery()} ${view.audiences}`;
}

function changeView() {
  const query = viewQuery();
  history.replaceState(null, "", query ? `?${query}` : location.pathname);
  connection.follow(query);
}

async function choose(id, { byKeyboard = false } = {}) {
  if (!id || id !== pane.id) {
    const opening = pane.open(id);
    list.select(id);
    changeView();
    await opening;
  }
  if (byKeyboard) pane.element.focus();
}

function hidePane() {
  list.focus(pane.id);
  choose(0);
}

function showOutcome({ item, saying }) {
  if (saying) say(saying, "success");
  if (item) choose(item, { byKeyboard: true });
  connection.poll();
}

// In a narrow window, the open item takes the list's place.
function showTrouble(text) {
  if (byId("main").checkVisibility()) say(text, "error");
  else pane.complain(text);
}

let saying;
function say(text, kind) {
  Object.assign(byId("said"), { textContent: text, className: `notice ${kind}`, hidden: false });
  clearTimeout(saying);
  saying = setTimeout(() => (byId("said").hidden = true), SAID_FOR);
}

function showNews(news) {
  const isNewCatalog = "catalog" in news && news.catalog !== catalog;
  const isNewView = "view" in news && viewKey(news) !== shownView;
  if (isNewView) {
    shownView = viewKey(news);
    byId("scroller").scrollTop = 0;
  }
  if (isNewView || news.order || news.rows) list.update(news, isNewView);
  if (news.total) byId("total").textContent = news.total;
  if (news.counts) showCounts(news.counts);
  if (news.item) pane.hear(...news.item);
  if ("linked" in news) pane.hearOfLinks(news.linked);
  if (isNewCatalog) {
    catalog = news.catalog;
    pane.hear(pane.id);
    loadNavigation();
  }
}

function showCounts(latest) {
  counts = latest;
  for (const count of document.querySelectorAll("[data-count]")) {
    count.textContent = count.dataset.value = counts[count.dataset.count] ?? "";
  }
}

async function loadNavigation() {
  const { status, text } = await request(`${desk.dataset.navigation}?${filterQuery()}`);
  if (status !== 200) return;
  const focused = byId("navigation").querySelector(":focus")?.href;
  byId("navigation").replaceChildren(parse(text));
  [...byId("navigation").querySelectorAll("a")].find((link) => link.href === focused)?.focus();
  showCounts(counts);
}

function showState(state, heardAt, cause) {
  const status = byId("connection");
  if (status.dataset.state === state) return;
  status.dataset.state = state;
  status.textContent = STATES[state];
  status.title = state === "polling" ? "No websocket is open, so the list is fetched every three seconds." : "";
  desk.classList.toggle("is-stale", state === "stale");
  const trouble = byId("trouble");
  trouble.hidden = state === "live" || state === "polling";
  if (state === "stale") {
    const time = new Date(heardAt).toLocaleTimeString();
    trouble.textContent = `This list is as it was at ${time}. ${cause || "The server is not answering."} It will catch up by itself.`;
  }
  if (state === "ended") {
    const link = Object.assign(document.createElement("a"), { textContent: "Sign in again" });
    link.href = `${desk.dataset.login}?${new URLSearchParams({ next: location.pathname + location.search })}`;
    trouble.replaceChildren("You have been signed out. Anything that you had typed is kept. ", link);
    list.clear();
    selection.clear();
    dialog.element.close();
    pane.open(0);
    byId("navigation").replaceChildren();
    byId("total").textContent = "";
  }
}

let typing;
addEventListener("input", ({ target }) => {
  if (target.form !== filters) return;
  clearTimeout(typing);
  typing = setTimeout(changeView, target.matches("select") ? 0 : TYPING_PAUSE);
});
filters.addEventListener("submit", (event) => event.preventDefault());

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || dialog.isOpen) return;
  if (target.matches("input:not([type=checkbox]), textarea, select")) {
    if (key === "Escape" && target.matches("textarea")) pane.element.focus();
    return;
  }
  const arrows = target === document.body || target.closest("#rows");
  const action = {
    j: () => list.step(+1),
    k: () => list.step(-1),
    ArrowDown: arrows && (() => list.step(+1)),
    ArrowUp: arrows && (() => list.step(-1)),
    x: pane.id && (() => selection.toggle(pane.id)),
    c: () => byId("comment")?.focus(),
    "/": () => byId("search").select(),
    Escape: pane.id && hidePane,
  }[key];
  if (!action) return;
  event.preventDefault();
  action();
});
