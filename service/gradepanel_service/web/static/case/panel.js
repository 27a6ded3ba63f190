// What the dialogs send: an early reveal, a request, a meeting, a signature and an amendment.

import { api } from "../api.js";
import { answerOf, onSubmit } from "./forms.js";
import { byId, facts, onClick, refresh, reviewPath } from "./live.js";
import { goToNext, tell } from "./moving_on.js";

const versionOf = (form) => Number(form.dataset.version);

function handle(act, path, bodyOf, news) {
  const send = (form) => api("POST", `${reviewPath}/${path}`, bodyOf(form));
  onSubmit(byId(act)?.querySelector("form"), send, async (_, wish) => {
    if (wish === "next") return goToNext(news);
    await refresh();
    tell(`${news}.`);
  });
}

function request(form) {
  const colleagues = new FormData(form).getAll("colleagues");
  if (!colleagues.length) throw new Error("Choose at least one colleague.");
  return { colleagues, note: form.elements.note.value };
}

function meeting(form) {
  const attendees = form.elements.attendees.value.split("\n").map((name) => name.trim()).filter(Boolean);
  return { ...answerOf(form), attendees, version: versionOf(form) };
}

const signature = (form) => ({ comment: form.elements.comment.value, version: versionOf(form) });
const amendment = (form) => ({ ...answerOf(form), reason: form.elements.reason.value, version: versionOf(form) });

handle("reveal", "reveal", () => undefined, "The grades are revealed");
handle("ask", "requests", request, "Your request is sent");
handle("meeting", "meetings", meeting, "The meeting is recorded");
handle("sign", "sign", signature, "The result is signed");
handle("amend", "amend", amendment, "The amendment is signed");

onClick("#rerun", async (button) => {
  const { id, model, priority } = facts.analysis;
  button.disabled = true;
  await api("POST", `/v1/analyses/${id}/rerun`, { model, priority }).then(refresh, (error) => tell(error.message));
  button.disabled = false;
});
