"use strict";

document.addEventListener("DOMContentLoaded", () => {
  for (const button of document.querySelectorAll("[data-copy]")) {
    button.addEventListener("click", () => {
      document.getElementById(button.dataset.copy).select();
      // navigator.clipboard does not exist on a plain-HTTP address.
      button.nextElementSibling.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C to copy";
    });
  }

  // A colour input cannot be empty, so it only fills in the text field.
  for (const field of document.querySelectorAll("[data-colour]")) {
    const picker = Object.assign(document.createElement("input"), {
      type: "color",
      className: "colour-picker",
      ariaLabel: "Pick a colour",
      value: field.value || "#808080",
    });
    picker.addEventListener("input", () => (field.value = picker.value));
    field.after(picker);
  }

  // On a tracker's page, a transition's ends follow the queue rows as those are added, renamed and removed.
  const queues = document.getElementById("queues-group");
  if (!queues) return;
  const prefixOf = (field) => field.name.replace(/-name$/, "");
  const nameFields = () => [...queues.querySelectorAll('input[name$="-name"]:not([name*="__prefix__"])')];
  // Removing a row renumbers those below it, so a choice is remembered by its field.
  let fieldByPrefix = new Map(nameFields().map((field) => [prefixOf(field), field]));

  function offerQueues() {
    const fields = nameFields();
    const named = fields.filter((field) => field.value.trim() || field.defaultValue);
    for (const select of document.querySelectorAll("[data-queue-rows]")) {
      const chosen = fieldByPrefix.get(select.value);
      const options = fields
        .filter((field) => field === chosen || named.includes(field))
        .map((field) => new Option(field.value, prefixOf(field), false, field === chosen));
      select.replaceChildren(new Option("-", ""), ...options);
    }
    fieldByPrefix = new Map(fields.map((field) => [prefixOf(field), field]));
  }

  queues.addEventListener("input", offerQueues);
  for (const name of ["formset:added", "formset:removed"]) {
    // The event comes before the rows are renumbered.
    document.addEventListener(name, () => setTimeout(offerQueues));
  }
});
