"use strict";

document.addEventListener("DOMContentLoaded", () => {
  for (const button of document.querySelectorAll("[data-copy]")) {
    button.addEventListener("click", () => {
      document.getElementById(button.dataset.copy).select();
      // navigator.clipboard does not exist on a plain-HTTP address.
      button.nextElementSibling.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C to copy";
    });
  }

  for (const button of document.querySelectorAll("[data-append-to]")) {
    button.addEventListener("click", () => {
      const field = document.getElementById(button.dataset.appendTo);
      field.value = `${field.value.trimEnd()}\n${button.value}`.trimStart();
      field.dispatchEvent(new Event("input", { bubbles: true }));
      field.focus();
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

  // The theme removes an unsaved row by redrawing those below it, which loses what was typed in them.
  // This blanks the row instead, so that the server skips it.
  function removeRow(event) {
    const row = event.target.closest(".delete-template")?.closest(".form-group");
    if (!row) return;
    event.preventDefault();
    event.stopPropagation();
    for (const field of row.querySelectorAll("[name]")) {
      const [blank] = document.getElementsByName(field.name.replace(/-\d+-/, "-__prefix__-"));
      Object.assign(field, { value: blank.value, checked: blank.checked });
    }
    row.classList.add("removed");
    offerQueues();
  }

  // On a tracker's page, a transition's ends follow the queue rows as those are added, renamed and removed.
  function offerQueues() {
    const names = [...document.querySelectorAll('#queues-group input[name$="-name"]')];
    const rows = names
      .filter((field) => !field.closest(".empty-form, .removed"))
      .map((field) => [field.value, field.name.replace(/-name$/, "")]);
    for (const select of document.querySelectorAll("[data-queue-rows]")) {
      const chosen = select.value;
      const options = rows.map(([name, prefix]) => new Option(name, prefix, false, prefix === chosen));
      select.replaceChildren(new Option("-", ""), ...options);
    }
  }

  // The theme leaves the fields of a row without a name, and so does Select2 the parts that stand in for a select.
  function nameFields() {
    for (const field of document.querySelectorAll("[data-label] :is(input, select, textarea)[name]")) {
      if (!field.labels?.length) field.ariaLabel = field.closest("[data-label]").dataset.label;
    }
    for (const select of document.querySelectorAll("select:has(+ .select2)")) {
      const standIn = select.nextElementSibling;
      const name = select.ariaLabel ?? select.labels[0]?.textContent.trim();
      for (const part of standIn.querySelectorAll("[role=combobox], [role=textbox], input")) part.ariaLabel = name;
      standIn.querySelector("ul")?.setAttribute("role", "presentation");
    }
  }

  nameFields();
  new MutationObserver(nameFields).observe(document.body, { childList: true, subtree: true });
  document.addEventListener("click", removeRow, { capture: true });
  document.addEventListener("formset:added", offerQueues);
  document.getElementById("queues-group")?.addEventListener("input", offerQueues);
});
