// Sending a form: one at a time, with any refusal beside its button, and its text kept until it is saved.

import { discard } from "./drafts.js";
import { refresh } from "./live.js";

let sending = false;

/** The fields of an answer, from a value such as "grade:GG2" or "outside:indefinite". */
export function answerOf(form) {
  const [, kind, name] = form.elements.answer.value.match(/^(\w+):(.*)$/s) ?? [];
  const comment = form.elements.comment.value;
  if (!kind) throw new Error("Choose an answer first.");
  if (kind === "outside" && name === "other_diagnosis" && !comment.trim()) {
    form.elements.comment.focus();
    throw new Error("Name the other diagnosis in the comment.");
  }
  return { [kind]: name, comment };
}

/** `send` gives the review, or nothing if the reader thought better. `then` gets it, and the button's value. */
export function onSubmit(form, send, then = refresh) {
  const alert = form?.querySelector('[role="alert"]');
  form?.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (sending) return;
    sending = true;
    form.ariaBusy = "true";
    alert.textContent = "";
    lock(form, true);
    try {
      const review = await send(form);
      if (!review) return;
      discard(form);
      form.closest("dialog")?.close();
      await then(review, event.submitter?.value);
    } catch (error) {
      if (error.status === 409 && (await refresh())) form.dispatchEvent(new Event("caughtup"));
      alert.textContent = error.message;
      alert.scrollIntoView({ block: "nearest" });
    } finally {
      sending = false;
      form.ariaBusy = null;
      lock(form, false);
    }
  });
}

/** What was typed while the request was under way would be cleared without having been sent. */
function lock(form, locked) {
  for (const field of form.querySelectorAll("textarea")) field.readOnly = locked;
}
