// What every page does. It loads before the first paint, so that the chosen theme never flashes.

if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const theme = (localStorage.theme ?? system) === "dark" ? "light" : "dark";
  document.documentElement.dataset.theme = localStorage.theme = theme;
  localStorage.adminTheme = JSON.stringify(theme);
}

addEventListener("click", async ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);
  if (target.closest("[data-switch-theme]")) switchTheme();
  if (target.dataset.copy) {
    const field = document.getElementById(target.dataset.copy);
    field.select();
    // Over plain HTTP there is no clipboard, but the text is now selected.
    await navigator.clipboard?.writeText(field.value);
    target.textContent = navigator.clipboard ? "Copied" : "Press Ctrl+C";
  }
});

addEventListener("keydown", ({ key, target }) => {
  const menu = key === "Escape" && target.closest?.(".bar .menu[open]");
  if (!menu) return;
  menu.open = false;
  menu.querySelector("summary").focus();
});

// Enter in a field would press its form's first button. A field that names its own presses that one.
addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || !event.target.dataset.enter) return;
  event.preventDefault();
  document.getElementById(event.target.dataset.enter).click();
});

addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

function offerBrowserZone() {
  const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const shown = document.getElementById("zone")?.dataset;
  for (const button of document.querySelectorAll("[data-browser-zone]")) {
    const back = button.form.elements.next;
    // The bar does not trouble someone whose clock already agrees with the page.
    button.hidden = back ? Number(shown.offset) === -60 * new Date().getTimezoneOffset() : own === shown.zone;
    Object.assign(button, { value: own, textContent: `${button.dataset.browserZone} ${own}` });
    if (back) button.onclick = () => (back.value = location.pathname + location.search);
  }
}

async function showUnread() {
  const badge = document.getElementById("unread");
  if (!badge || document.hidden) return;
  const response = await fetch(badge.dataset.url, { headers: { "X-Requested-With": "fetch" } }).catch(() => null);
  if (!response?.ok) return;
  const count = Number(await response.text());
  Object.assign(badge, { textContent: count > 99 ? "99+" : count, hidden: !count });
}

setInterval(showUnread, 10_000);
addEventListener("DOMContentLoaded", showUnread);
addEventListener("DOMContentLoaded", offerBrowserZone);
document.addEventListener("visibilitychange", showUnread);
