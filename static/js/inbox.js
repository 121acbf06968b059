// Following a notice's link marks it as read.

const form = document.getElementById("inbox");

addEventListener("click", ({ target }) => {
  const link = target.closest("[data-reads]");
  if (!link) return;
  const body = new FormData(form);
  body.set("read", link.dataset.reads);
  fetch(form.action, { method: "POST", body, keepalive: true, redirect: "manual" });
});
