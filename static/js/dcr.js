// The forms of data change requests.

const spare = document.querySelector(".wishes tbody tr:last-child")?.cloneNode(true);

addEventListener("input", ({ target }) => {
  const line = target.closest(".wishes tr");
  if (!line) return;
  const old = line.querySelector("[name=old]");
  if (old) line.classList.toggle("changed", target.value.trim() !== old.value.trim());
  else if (!line.nextElementSibling) line.after(spare.cloneNode(true));
});

// A double click must not raise a request twice.
addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("[data-once]")) return;
  if (form.ariaBusy) event.preventDefault();
  form.ariaBusy = "true";
});

addEventListener("pageshow", () => {
  for (const form of document.querySelectorAll("[data-once]")) form.ariaBusy = null;
});
