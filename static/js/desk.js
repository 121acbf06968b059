// Joins the desk's parts. Each follows the address, which holds the view and the open item.

import { Address } from "./address.js";
import { Ahead } from "./ahead.js";
import { clockTime } from "./ages.js";
import { Columns } from "./columns.js";
import { Connection } from "./connection.js";
import { Controls } from "./controls.js";
import { Dialog } from "./dialog.js";
import { Keys, TYPED_INTO } from "./keys.js";
import { isItem } from "./lines.js";
import { List } from "./list.js";
import { Pane } from "./pane.js";
import { Picker } from "./picker.js";
import { request } from "./request.js";
import { Selection } from "./selection.js";

const SAID_FOR = 6_000;
// A key that is held down, or a pointer that is passing, has not chosen yet.
const REST = 90;
const STATES = { live: "Live", polling: "Polling", stale: "Stale", ended: "Signed out" };

const byId = (id) => document.getElementById(id);
const desk = byId("desk");
const first = JSON.parse(byId("first-news").textContent);
const { user } = desk.dataset;
let { catalog, counts, view } = first;
let saying, opening, pointing, pointed;
// Counts the changes to what the list should show. The server says which of them its news answers.
let turn = 0;
let awaitedList = null;

const address = new Address(followAddress);
let listed = address.query("item", "view");
const ahead = new Ahead({ pending: pendingFor, onTimeout: () => refuse("The server is slow to answer.") });
const controls = new Controls({ address, desk, onNavigation: () => showCounts(counts) });
const list = new List({
  scroller: byId("scroller"),
  body: byId("rows"),
  arrivals: byId("arrivals"),
  onChoose: choose,
  onFold: (key) => controls.fold(key),
  onPoint: prefetchPointed,
  onHold: () => connection.follow(liveQuery()),
  dress: (row, line) => {
    selection.dress(row, line);
    row.classList.toggle("drafted", line !== pane.id && pane.hasDraft(line));
  },
});
const selection = new Selection({ list, bar: byId("selection"), user, membersOf, onTrouble: showTrouble });
const pane = new Pane({
  element: byId("pane"),
  user,
  onClose: hidePane,
  onOpen: choose,
  onActed: () => connection.poll(),
  onPutAway: moveOn,
  onRefused: dropKeys,
  onTrouble: showTrouble,
});
const dialog = new Dialog({ element: byId("dialog"), pane, selection, onDone: showOutcome, onRefused: dropKeys, onTrouble: showTrouble });
const columns = new Columns({ element: byId("columns"), address, onTrouble: showTrouble });
const picker = new Picker(byId("picker"));
const keys = new Keys({ ahead, list, pane, dialog, selection, controls, picker, step, goTo, hidePane, refuse });
const connection = new Connection({
  socketPath: "/ws/desk/",
  pollUrl: desk.dataset.poll,
  query: liveQuery(),
  onNews: showNews,
  onState: showState,
});
list.cursor = pane.id || null;
showList(first, true);

function liveQuery() {
  return [address.query("view"), turn && `turn=${turn}`, (list.isHeld || pane.id) && "hold=1"].filter(Boolean).join("&");
}

// What is typed into a field waits only for a dialog. A command must not meet the last view's rows or menu.
function pendingFor({ key, target }) {
  const isUploading = target.closest("#dialog [enctype]");
  if (dialog.pending || columns.pending) return isUploading ? null : (dialog.pending ?? columns.pending);
  if (target.matches(TYPED_INTO) || target.closest("dialog[open]") || ["/", "?", "Tab"].includes(key)) return null;
  return awaitedList?.promise ?? controls.pending;
}

function stopAwaitingList() {
  awaitedList?.resolve();
  awaitedList = null;
}

function followAddress() {
  if (listed !== address.query("item", "view")) {
    listed = address.query("item", "view");
    turn++;
    awaitedList ??= Promise.withResolvers();
  }
  controls.show();
  if (address.item !== pane.id) {
    pane.open(address.item).then(prefetchNeighbours);
    list.point(pane.id || list.cursor);
  }
  connection.follow(liveQuery());
}

async function choose(id, { byKeyboard = false } = {}) {
  clearTimeout(opening);
  address.amend({ item: id });
  list.point(id);
  await pane.settled();
  if (byKeyboard) pane.element.focus();
}

function goTo(line, isPassing = false) {
  list.goTo(line);
  clearTimeout(opening);
  if (!isItem(line)) return;
  if (isPassing) opening = setTimeout(() => address.amend({ item: line }), REST);
  else address.amend({ item: line });
}

function step(by, isPassing) {
  const line = list.beside(by);
  if (line !== undefined) goTo(line, isPassing);
  if (by > 0 && list.beside(by) === undefined && !byId("more").hidden) controls.showMore();
}

// Someone who closes or snoozes an item by keyboard wants the next one.
function moveOn(id, deed) {
  if (!keys.areInUse || id !== list.cursor) return;
  const next = list.beside(+1, isItem) ?? list.beside(-1, isItem);
  if (!next || next === id) return;
  const link = Object.assign(document.createElement("a"), { href: `?item=${id}`, textContent: `#${id}` });
  link.addEventListener("click", (event) => (event.preventDefault(), choose(id)));
  // Keys that are waiting were pressed before the next item could be seen.
  say([link, ` is ${deed}.`, unused(ahead.drop())], "success");
  goTo(next);
  // A dialog that closes hands the focus back.
  byId("dialog").addEventListener("close", () => list.focus(), { signal: AbortSignal.timeout(1_000) });
}

function hidePane() {
  clearTimeout(opening);
  address.amend({ item: null });
  list.focus();
}

function prefetchNeighbours() {
  for (const id of [list.beside(+1, isItem), list.beside(-1, isItem)]) if (pane.id && id && id !== pane.id) pane.prefetched.fetch(id);
}

function prefetchPointed(id) {
  if (id === pointed) return;
  pointed = id;
  clearTimeout(pointing);
  if (id) pointing = setTimeout(() => id !== pane.id && pane.prefetched.fetch(id), REST);
}

async function membersOf(key) {
  const { status, text, sentence } = await request(`${desk.dataset.members}?${new URLSearchParams({ query: view.query, key })}`);
  if (status !== 200) showTrouble(sentence || "No answer came from the server.");
  return status === 200 ? JSON.parse(text).items : [];
}

function showOutcome({ item, saying, address: next }) {
  if (saying) say(saying, "success");
  if (next !== undefined) {
    address.go([next, pane.id && `item=${pane.id}`].filter(Boolean).join("&"));
    controls.loadNavigation();
  }
  if (!item) list.settle();
  else if (item !== pane.left) choose(item, { byKeyboard: true });
  connection.poll();
}

// In a narrow window, the open item takes the list's place.
function showTrouble(text) {
  if (byId("main").checkVisibility()) refuse(text, "error");
  else pane.complain(text + unused(ahead.drop()));
}

function refuse(text, kind = "info") {
  say([text, unused(ahead.drop())], kind);
}

function dropKeys(typed = ahead.drop()) {
  if (typed) say(unused(typed).trim());
}

function unused(typed) {
  return typed && ` These keys were not used: ${typed}`;
}

function say(parts, kind = "info") {
  Object.assign(byId("said"), { className: `notice ${kind}`, hidden: false }).replaceChildren(...[parts].flat());
  clearTimeout(saying);
  saying = setTimeout(() => (byId("said").hidden = true), SAID_FOR);
}

function showNews(news) {
  showList(news, "view" in news && news.view.key !== view.key);
  if (news.counts) showCounts(news.counts);
  if (news.rows) pane.prefetched.forget(Object.keys(news.rows));
  if (news.item) pane.hear(...news.item);
  if ("linked" in news) pane.hearOfLinks(news.linked);
  if ("catalog" in news && news.catalog !== catalog) {
    catalog = news.catalog;
    pane.prefetched.forget();
    pane.hear(pane.id);
    controls.loadNavigation();
  }
  if (news.turn === turn) stopAwaitingList();
}

function showList(news, afresh) {
  if (news.view) controls.hear((view = news.view));
  if (news.total) byId("total").textContent = news.total;
  if ("can_grow" in news) byId("more").hidden = !news.can_grow;
  selection.hear(news, afresh);
  if (news.view || news.order || news.rows || "groups" in news) list.update(news, afresh);
  selection.show();
}

function showCounts(latest) {
  counts = latest;
  for (const count of document.querySelectorAll("[data-count]")) {
    const text = counts[count.dataset.count] ?? "";
    if (count.dataset.value !== text) count.textContent = count.dataset.value = text;
  }
}

function showState(state, heardAt, cause) {
  const status = byId("connection");
  if (awaitedList && (state === "stale" || state === "ended")) {
    dropKeys();
    stopAwaitingList();
  }
  if (status.dataset.state === state) return;
  status.dataset.state = state;
  status.textContent = STATES[state];
  status.title = state === "polling" ? "No websocket is open, so the list is fetched every three seconds." : "";
  desk.classList.toggle("is-stale", state === "stale");
  const trouble = byId("trouble");
  trouble.hidden = state === "live" || state === "polling";
  if (state === "stale") {
    const time = clockTime(heardAt);
    trouble.textContent = `This list is as it was at ${time}. ${cause || "The server is not answering."} It will catch up by itself.`;
  }
  if (state === "ended") {
    const link = Object.assign(document.createElement("a"), { textContent: "Sign in again" });
    link.href = `${desk.dataset.login}?${new URLSearchParams({ next: location.pathname + location.search })}`;
    trouble.replaceChildren("You have been signed out. Anything that you had typed is kept. ", link);
    list.clear();
    selection.clear();
    for (const each of document.querySelectorAll("dialog")) each.close();
    pane.prefetched.forget();
    pane.open(0);
    for (const id of ["navigation", "total"]) byId(id).replaceChildren();
  }
}

function showNavigation(isShown) {
  byId("navigation").hidden = !isShown;
  byId("toggle-navigation").ariaExpanded = isShown;
  localStorage.navigation = isShown ? "" : "hidden";
}

showNavigation(!localStorage.navigation);
byId("toggle-navigation").addEventListener("click", () => showNavigation(byId("navigation").hidden));
addEventListener("pointerdown", () => dropKeys(ahead.end()));
addEventListener("click", ({ target }) => {
  if (target.dataset.shows) byId(target.dataset.shows).showModal();
  if (target.matches("dialog.reference")) target.close();
});
