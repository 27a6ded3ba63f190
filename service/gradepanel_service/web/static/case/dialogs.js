// Opening and closing the desk's dialogs.

import { fill } from "./drafts.js";
import { byId, facts, onClick } from "./live.js";

/** A form sends the version that its reader has seen, which a refresh in the background must not move. */
const noteVersion = (form) => (form.dataset.version = facts.version);

onClick("[data-opens]", (button) => {
  const dialog = byId(button.dataset.opens);
  const form = dialog.querySelector("form");
  if (form) {
    fill(form);
    noteVersion(form);
    form.querySelector('[role="alert"]').textContent = "";
  }
  dialog.showModal();
});
onClick("[data-closes]", (button) => button.closest("dialog").close());

for (const form of document.querySelectorAll("dialog form[data-act]")) {
  form.addEventListener("caughtup", () => noteVersion(form));
  // In a list or on a checkbox, Enter alone would send the form.
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target.matches("input, select")) event.preventDefault();
  });
}

/** Gives the value of the button that closed it. */
export async function ask(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((closed) => dialog.addEventListener("close", closed, { once: true }));
  return dialog.returnValue;
}
