// Keeps the Library current: its counts, its workflows, and the path of the item that it shows.

import { Connection } from "./connection.js";
import { draw } from "./graph.js";
import { parse, request } from "./request.js";

const STATES = { live: "Live", polling: "Polling", stale: "Stale", ended: "Signed out" };
// An item may change with every alert.
const RELOAD_PAUSE = 1_000;

const library = document.getElementById("library");
let { epoch, revision } = library.dataset;
let counts = {};
let markup = "";
let isOutdated = false;
let isLoading = false;

// There may be hundreds of workflows, so each is laid out as it comes near the screen.
const nearing = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      nearing.unobserve(target);
      draw(target);
    }
  },
  { rootMargin: "4000px" },
);

function show() {
  showCounts();
  nearing.disconnect();
  for (const canvas of library.querySelectorAll(".canvas")) nearing.observe(canvas);
}

function showCounts() {
  for (const count of library.querySelectorAll("[data-count]")) {
    count.textContent = count.dataset.value = counts[count.dataset.count] ?? "";
  }
}

function onNews(news) {
  if (news.counts) {
    counts = news.counts;
    showCounts();
  }
  const [newEpoch, newRevision] = [news.catalog ?? epoch, String(news.item?.[1] ?? revision)];
  isOutdated ||= newEpoch !== epoch || newRevision !== revision;
  [epoch, revision] = [newEpoch, newRevision];
  reload();
}

async function reload() {
  if (isLoading || !isOutdated) return;
  [isLoading, isOutdated] = [true, false];
  const { status, text } = await request(location.href);
  if (status === 404) location.reload();
  isOutdated ||= status !== 200;
  if (status === 200 && text !== markup) {
    markup = text;
    const focused = library.querySelector(":focus")?.id;
    const { scrollY } = window;
    library.replaceChildren(parse(text));
    show();
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
    scrollTo({ top: scrollY });
  }
  setTimeout(() => {
    isLoading = false;
    reload();
  }, RELOAD_PAUSE);
}

function onState(state) {
  const status = document.getElementById("connection");
  if (status.dataset.state === state) return;
  status.dataset.state = state;
  status.textContent = STATES[state];
  if (state === "ended") location.reload();
}

show();
// The desk's own news, with the shortest list that it offers.
const query = new URLSearchParams({ max_rows: 1, item: library.dataset.item }).toString();
new Connection({ socketPath: "/ws/desk/", pollUrl: library.dataset.poll, query, onNews, onState }).poll();
